import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { cuts, decimal, holdsFor, records } from '../../support/arbitraries.js';
import { refuses } from '../../support/assertions.js';
import { cutAt, modelOf } from '../../support/records.js';
import { EVERY_TYPE, EXTREMES, withFloatsRounded } from '../../support/samples.js';
import { decodeFile, encodeFile, fileOf, hex, partsOf } from './files.js';

const decodeValue = (type, bytes) => decodeFile(fileOf(hex(bytes)), { model: modelOf({ a: type }) });

describe("Values in Asakusa's files", () => {
  const VALUES = [
    ['BOOLEAN', null, 'ff'],
    ['BOOLEAN', false, '00'],
    ['SHORT', -2, '01 fffe'],
    ['INT', 3, '01 80000003'],
    ['INT', 1_000_000_000, '01 bb9aca00'],
    ['LONG', -4294967297n, '01 7ffffffeffffffff'],
    ['LONG', 9007199254740991n, '01 801fffffffffffff'],
    ['LONG', -9007199254740993n, '01 7fdfffffffffffff'],
    ['FLOAT', -1.5, '01 403fffff'],
    ['FLOAT', 0.1, '01 bdcccccd'],
    ['FLOAT', NaN, '01 ffc00000'],
    ['DOUBLE', -0, '01 7fffffffffffffff'],
    ['DOUBLE', NaN, '01 fff8000000000000'],
    ['DECIMAL', '19.90', 'c0 02 02 07c6'],
    ['DECIMAL', '0.00', 'c0 02 00'],
    ['DECIMAL', '-0.004294967296', '80 0c 05 0100000000'],
    ['DECIMAL', '9007199254740991', 'c0 00 07 1fffffffffffff'],
    ['DECIMAL', '9007199254740993', 'c0 00 07 20000000000001'],
    ['DECIMAL', String(256n ** 199n), `c0 00 8fc8 01${'00'.repeat(199)}`],
    ['TEXT', '', '01 00'],
    ['TEXT', 'a'.repeat(65_536), `01 8d010000 ${'61'.repeat(65_536)}`],
    ['DATE', '1970-01-01', '01 000af93a'],
    ['DATETIME', '1970-01-01 00:00:01', '01 0000000e7791f701'],
    ['JSON', '[1]', '01 03 5b315d'],
    ['TIME', '01:02:03.5', '01 0a 30313a30323a30332e35'],
    ['BINARY', Buffer.of(0xff), '01 04 5c786666'],
  ];
  for (const [type, value, bytes] of VALUES) {
    it(`holds a ${type} as ${bytes.slice(0, 24)}`, async () => {
      const file = await encodeFile([{ a: value }], { model: modelOf({ a: type }) });
      assert.deepEqual(partsOf(file).pages, [hex(bytes)]);
      assert.deepEqual(await decodeValue(type, bytes), [{ a: value }]);
    });
  }

  const ONLY_READ = [
    ['DECIMAL', '-1200', '80 fe 01 0c'],
    ['DECIMAL', '0', 'c0 fe 00'],
    ['DECIMAL', '0.0', '80 01 00'],
    ['DECIMAL', `1${'0'.repeat(1000)}`, 'c0 8603e7 01 01'],
    [{ type: 'DECIMAL', precision: 5, scale: 2 }, '1.50', 'c0 01 01 0f'],
    ['FLOAT', NaN, '01 003fffff'],
  ];
  for (const [type, value, bytes] of ONLY_READ) {
    it(`reads ${bytes}`, async () => assert.deepEqual(await decodeValue(type, bytes), [{ a: value }]));
  }

  const UNREADABLE = [
    ['DECIMAL', 'c0 8603e8 01 01', /scale -1001 is outside/],
    ['DECIMAL', 'c0 8c7fffffff 01 01', /scale 2147483647 is outside/],
    ['DECIMAL', `c0 00 8ee000 ${'ff'.repeat(0xe000)}`, /131072 digits/],
    ['DECIMAL', `c0 00 8d100000 ${'ff'.repeat(0x100000)}`, /131072 digits/],
    [{ type: 'DECIMAL', precision: 2, scale: 1 }, 'c0 00 01 7f', /too large/],
    ['DATE', '01 ffffffff', /outside the years/],
    ['DATE', '01 0037b9db', /outside the years/],
    ['DATETIME', '01 7fffffffffffffff', /outside the years/],
    ['TEXT', '01 02 82a0', /not valid UTF-8/],
    ['TEXT', '01 03 eda080', /not valid UTF-8/],
    ['UUID', '01 01 78', /not a UUID/],
    [{ type: 'INT', nullable: false }, '00', /NOT NULL/],
  ];
  for (const [type, bytes, message] of UNREADABLE) {
    it(`refuses to read ${bytes.slice(0, 24)} as ${type.type ?? type}`, () =>
      refuses(decodeValue(type, bytes), { code: 'BAD_VALUE', line: 1, column: 'a', message }));
  }

  it('refuses the halves of a character in neighbouring values', () =>
    refuses(decodeValue('TEXT', '01 01 61  01 01 c3  01 00  01 01 a9'), {
      message: /record 2, column "a": .* not valid UTF-8/,
    }));

  const UNWRITABLE = [
    ['DATETIME', '2024-03-10 02:30:00.5', /0 digits after the seconds/],
    ['DATETIME', 'infinity', /cannot be held/],
    ['DATE', '10000-01-01', /out of the range/],
    ['DATE', '0001-12-31 BC', /out of the range/],
    ['DECIMAL', 'NaN', /cannot be held/],
  ];
  for (const [type, value, message] of UNWRITABLE) {
    it(`refuses to write the ${type} ${value}`, () =>
      refuses(encodeFile([{ a: null }, { a: value }], { model: modelOf({ a: type }) }), {
        code: 'BAD_VALUE',
        line: 2,
        column: 'a',
        message,
      }));
  }

  it('reads back any records, however the bytes arrive [long]', () => {
    const model = { columns: EVERY_TYPE.columns };
    const held = (record) => ({
      ...record,
      a_datetime: record.a_datetime?.slice(0, 19) ?? null,
    });
    return holdsFor([records, cuts], 60, async (random, offsets) => {
      const written = [...random, ...EXTREMES].map(held);
      const read = await decodeFile(cutAt(await encodeFile(written, { model }), offsets), { model });
      assert.deepEqual(withFloatsRounded(read), withFloatsRounded(written));
    });
  });

  it('keeps the scale of each decimal', () => {
    const model = modelOf({ a: 'DECIMAL' });
    const decimals = fc.nat(20).chain((scale) => decimal(24, scale));
    return holdsFor([fc.array(decimals, { minLength: 100 })], 20, async (values) => {
      const written = values.map((a) => ({ a }));
      assert.deepEqual(await decodeFile(await encodeFile(written, { model }), { model }), written);
    });
  });
});
