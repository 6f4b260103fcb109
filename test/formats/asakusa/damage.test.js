import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { WindlassError } from 'windlass';
import { holdsFor } from '../../support/arbitraries.js';
import { refuses } from '../../support/assertions.js';
import { modelOf } from '../../support/records.js';
import { decodeFile, fileOf, framed, HEADER, hex, partsOf, sample, samplePath } from './files.js';

describe('A damaged Asakusa file', () => {
  const model = modelOf({ id: 'INT', name: 'TEXT' });
  const RECORD = hex('01 80000001 01 01 61');
  const withHeader = (...parts) => Buffer.concat([HEADER, ...parts]);

  const DAMAGED = [
    ['no bytes', Buffer.alloc(0), /has no bytes/],
    ['CSV', Buffer.from('id\n'), /not one of Asakusa's/],
    ['another version', hex('60414640 02 00000000'), /version 2/],
    ['a huge class name', hex('60414640 01 ffffffff'), /class name of 4294967295 bytes/],
    ['a page that is not Snappy', withHeader(framed(hex('05 ff'))), /byte 15 .* not valid Snappy/],
    ['a page that claims 4 GB', withHeader(framed(hex('ffffffff0f 00'))), /4294967295 bytes, past the limit/],
    ['a wiped length', withHeader(hex('000000'), RECORD), /data after the end of a block/],
    ['zeros at its end', Buffer.concat([fileOf(RECORD), Buffer.alloc(512)]), /cut short/],
    ['another file appended', Buffer.concat([fileOf(RECORD), fileOf(RECORD)]), /cut short/],
  ];
  for (const [what, file, message] of DAMAGED) {
    it(`is refused for ${what}`, () => refuses(decodeFile(file, { model }), { code: 'BAD_RECORD', message }));
  }

  const MISMATCHED = [
    ['02', 'id', 'no INT starts with the byte 0x02'],
    ['01 8000', 'id', 'past the end of its page'],
    ['00', 'name', 'past the end of its page'],
    ['00 01 05 61', 'name', 'past the end of its page'],
    ['00 01 ff', 'name', 'a length is negative'],
    ['00 01 8c ffffffff', 'name', 'more than 32 bits'],
    ['00 01 88 ffffffffffffffff', 'name', 'more than 32 bits'],
  ];
  for (const [bytes, column, reason] of MISMATCHED) {
    it(`names its class for the record ${bytes}`, () =>
      refuses(decodeFile(fileOf(RECORD, hex(bytes), RECORD), { model }), {
        code: 'BAD_RECORD',
        line: 2,
        column,
        message: new RegExp(`record 2, .*${reason}; .*the model does not match its class "a.Item"`),
      }));
  }

  it('is refused if cut anywhere but between pages', async () => {
    const file = fileOf(RECORD, RECORD);
    const boundaries = [HEADER.length, fileOf(RECORD).length];
    for (let length = 1; length < file.length; length++) {
      const reading = decodeFile(file.subarray(0, length), { model });
      if (boundaries.includes(length)) assert.equal((await reading).length, boundaries.indexOf(length));
      else await refuses(reading, { code: 'BAD_RECORD', message: /cut short/ });
    }
  });

  it('gives records or an error about the data, whichever bytes change [long]', () => {
    const file = sample('all-types.bin');
    const changes = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 });
    return holdsFor([fc.boolean(), changes], 300, async (inPage, pairs) => {
      const bytes = Buffer.from(inPage ? partsOf(file).pages[0] : file);
      for (const [at, byte] of pairs) bytes[at % bytes.length] = byte;
      await decodeFile(inPage ? fileOf(bytes) : bytes, { model: samplePath('all_types.dmdl') }).catch(
        (error) => {
          assert.ok(error instanceof WindlassError, error);
          assert.match(error.code, /^BAD_(RECORD|VALUE)$/);
        },
      );
    });
  });
});
