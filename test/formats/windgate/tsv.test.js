import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import * as fc from 'fast-check';
import { copy, decode, encode } from 'windlass';
import { assertWarnings, refuses } from '../../support/assertions.js';
import { byteByByte, cutAt, MANY, modelOf, numberedCsv, readAll, writeAll } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';

async function decodeTsv(input, options) {
  const decoder = decode('windgate-tsv', options);
  const chunks = Readable.from(typeof input === 'string' ? byteByByte(input) : input);
  return (await Promise.all([decoder.toArray(), pipeline(chunks, decoder)]))[0];
}

const encodeTsv = (records, options) =>
  pipeline(Readable.from(records), encode('windgate-tsv', options), buffer);

describe("WindGate's TSV", () => {
  const scratch = useScratch();

  const CELLS = [
    ['BOOLEAN', true, '1'],
    ['BOOLEAN', false, '0'],
    ['INT', null, '\\N'],
    ['LONG', -9007199254740993n, '-9007199254740993'],
    ['DOUBLE', 100, '100.0'],
    ['DOUBLE', 1e-7, '1.0E-7'],
    ['DECIMAL', '19.90', '19.90'],
    ['DATE', '2024-03-10', '2024-03-10'],
    ['DATETIME', '2024-03-10 02:30:00', '2024-03-10 02:30:00'],
    ['TEXT', '', ''],
    ['TEXT', '\\N', '\\\\N'],
    ['TEXT', 'a\tb\nc\r"d"\\', 'a\\\tb\\\nc\r"d"\\\\'],
  ];
  for (const [type, value, cell] of CELLS) {
    it(`holds a ${type} as ${JSON.stringify(cell)}`, async () => {
      const model = modelOf({ a: type, b: type });
      const records = [{ a: value, b: value }];
      assert.equal(String(await encodeTsv(records, { model })), `${cell}\t${cell}\n`);
      assert.deepEqual(await decodeTsv(`${cell}\t${cell}\n`, { model }), records);
    });
  }

  const REFUSED = [
    ['an escape by letter', '1\ta\\tb\n', { code: 'BAD_RECORD', line: 1, message: /backslash/ }],
    ['NULL inside text', '1\t\\Nx\n', { code: 'BAD_RECORD', line: 1, message: /backslash/ }],
    ['an empty number', '1\ta\\\nb\n\tc\n', { code: 'BAD_VALUE', line: 3, column: 'a' }],
    ['an overflow', '2147483648\ta\n', { code: 'BAD_VALUE', line: 1, column: 'a' }],
    ['too few fields', '1\n', { code: 'BAD_RECORD', line: 1, message: /expected 2 fields/ }],
    ['too many fields', '1\ta\tb\n', { code: 'BAD_RECORD', line: 1, message: /found 3/ }],
    ['a file that is cut short', '1\ta\n2\tb', { code: 'BAD_RECORD', line: 2, message: /no line end/ }],
    ['bytes that are no UTF-8', [Buffer.from('1\t\xff\n', 'latin1')], { code: 'BAD_VALUE', column: 'b' }],
  ];
  for (const [name, input, error] of REFUSED) {
    it(`refuses ${name}`, () =>
      refuses(decodeTsv(input, { model: modelOf({ a: 'INT', b: 'TEXT' }) }), error));
  }

  it('refuses the options of CSV', () =>
    refuses(decodeTsv('', { delimiter: ';' }), { code: 'USAGE', message: /no option delimiter/ }));

  it('reads zero dates as NULL, and counts them', async () => {
    const model = { ...modelOf({ a: 'DATE', b: 'DATETIME', c: 'DOUBLE' }), tsv: {} };
    const file = scratch.write('in.tsv', '0000-00-00\t2024-00-10 00:00:00\t-Inf\n');
    assertWarnings(
      await copy(file, scratch.path('out.csv'), { model }),
      /"a": a date with/,
      /"b": a date with/,
    );
    assert.equal(scratch.read('out.csv'), 'a,b,c\n,,-Infinity\n');
  });

  it('gives back any text, however it is cut [long]', () => {
    const text = fc.option(fc.string({ unit: fc.constantFrom('\\', '\t', '\n', '\r', 'N', 'é') }));
    const records = fc.array(fc.record({ a: text, b: text }, { noNullPrototype: true }));
    return fc.assert(
      fc.asyncProperty(records, fc.array(fc.nat()), async (given, cuts) => {
        const model = modelOf({ a: 'TEXT', b: 'TEXT' });
        assert.deepEqual(await decodeTsv(cutAt(await encodeTsv(given, { model }), cuts), { model }), given);
      }),
    );
  });

  it('needs no model, and takes any extension [long]', async () => {
    const options = { format: 'windgate-tsv', header: true };
    await copy(scratch.write('in.csv', numberedCsv(MANY)), scratch.path('dump.dat'), { out: options });
    await copy(scratch.path('dump.dat'), scratch.path('out.csv'), { in: options });
    assert.equal(scratch.read('out.csv'), numberedCsv(MANY));
  });

  const CHOICES = [
    ['@windgate.stream_format(type = "TSV")', 'out.txt', '1\t2\n'],
    ['@windgate.stream_format(type = "tsv")', 'out.csv', 'a,b\n1,2\n'],
    ['@directio.tsv @windgate.csv', 'out.tsv', '1\t2\n'],
    ['@directio.tsv @windgate.csv', 'out.txt', '1,2\r\n'],
  ];
  for (const [attributes, name, text] of CHOICES) {
    it(`writes ${name} for ${attributes} as ${JSON.stringify(text)}`, async () => {
      const model = scratch.write('m.dmdl', `${attributes} m = { a : INT; b : INT; };`);
      await writeAll(scratch.path(name), [{ a: 1, b: 2 }], { model });
      assert.equal(scratch.read(name), text);
    });
  }

  it('follows the attributes of @directio.tsv', async () => {
    const model = scratch.write(
      'm.dmdl',
      `@directio.tsv(charset = "ISO-8859-1", has_header = TRUE)
       m = { @directio.tsv.field(name = "Café") a : TEXT; @directio.tsv.ignore b : INT; @directio.tsv.file_name c : TEXT; };`,
    );
    const bytes = await encodeTsv([{ a: 'é', b: 1 }], { model });
    assert.equal(bytes.toString('latin1'), 'Café\né\n');
    const file = scratch.write('in.tsv', bytes);
    assert.deepEqual(await readAll(file, { model }), [{ a: 'é', b: null, c: file }]);
    await refuses(decodeTsv('header\na\\\nb\n', { model }), { line: 2, message: /line feed/ });
  });
});
