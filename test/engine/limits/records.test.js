import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import { framed, HEADER, hex } from '../../formats/asakusa/files.js';
import { crafted, int32s } from '../../formats/parquet/support.js';
import { assertSucceeded } from '../../support/processes.js';
import { times } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';
import { assertRefusal, cappedCopy, endless } from './capped.js';

const MIB = 2 ** 20;
const TOO_LONG = /line 2\b.* limit of 10485760 characters/;
const TOO_WIDE = /line 1\b.* limit of 32768 fields/;

const inFlags = (...options) => options.flatMap((option) => ['--in', option]);

/** Members of gzip that unpack to 4 GiB. */
const gzipBomb = () => Buffer.concat(Array(4096).fill(gzipSync(Buffer.alloc(MIB, 'x'))));

const newKeys = (count, length) =>
  times(count, (key) => `{"${String(key).padEnd(length, 'k')}":1}\n`).join('');

describe('Under a cap on memory, a file', () => {
  const scratch = useScratch();
  beforeEach(() => {
    scratch.write('windgate.dmdl', '@windgate.csv m = { a : TEXT; };');
    scratch.write('decimal.dmdl', 'm = { a : DECIMAL; };');
  });

  const JSONL = inFlags('format=jsonl');
  const WINDGATE_TSV = inFlags('format=windgate-tsv', 'model=decimal.dmdl');
  for (const [what, flags, head, unit, message] of [
    ['cell', [], 'a\n', 'x', TOO_LONG],
    ['quoted cell', [], 'a\n"', '日\n""', TOO_LONG],
    ['row of empty cells', [], 'a,b\n', ',', /line 2\b.* limit of/],
    ['header', [], '', 'a,', /line 1\b.* limit of/],
    ['cell of TSV', inFlags('format=tsv'), 'a\n', 'x', TOO_LONG],
    ['cell of UTF-16', inFlags('charset=utf-16le'), 'a\0\n\0', 'x\0', TOO_LONG],
    ['cell between long delimiters', inFlags('delimiter=||'), 'a\n', 'x', TOO_LONG],
    ['header with long delimiters', inFlags('delimiter=||'), '', 'a||', TOO_WIDE],
    ['comment', inFlags('comment=#'), 'a\n#', 'x', TOO_LONG],
    ["cell of WindGate's CSV", ['--model', 'windgate.dmdl'], 'a\n"', 'x', TOO_LONG],
    ["cell of WindGate's TSV", WINDGATE_TSV, '1\n', 'x\\\n', /line 2\b.* 31555584 bytes/],
    ['JSON string', JSONL, '{"a":1}\n{"a":"', 'x', TOO_LONG],
    ['JSON array', JSONL, '{"a":1}\n{"a":', '[', TOO_LONG],
  ]) {
    it(`is refused for an endless ${what} [long]`, () =>
      assertRefusal({ from: '-', flags, input: endless(head, unit), message }, scratch));
  }

  const DECIMAL = ['--model', 'decimal.dmdl'];
  const INT = { type: 'INT32' };
  for (const [what, name, contents, message, flags] of [
    ['a cell that unpacks to 4 GiB', 'a.csv.gz', gzipBomb, /line 1\b.* limit of 10485760/],
    ['32,769 columns', 'a.csv', () => `${times(32_769, (at) => `c${at}`).join()}\n`, TOO_WIDE],
    ['too many keys', 'a.jsonl', () => newKeys(40_000, 1), /limit of 32768 keys/],
    ['keys that are too long together', 'a.jsonl', () => newKeys(110, 100_000), /10485760 characters/],
    [
      'JSON a million levels deep',
      'a.jsonl',
      () => `{"a":${'['.repeat(1e6)}${']'.repeat(1e6)}}\n`,
      /line 1\b.* limit of 1000 levels/,
    ],
    ['a huge exponent', 'a.csv', () => 'a\n1e999999999\n', /line 2\b.* limit of 1000/, DECIMAL],
    ['a huge negative exponent', 'a.csv', () => 'a\n1e-999999999\n', /line 2\b.* limit of 1000/, DECIMAL],
    ['millions of digits', 'a.csv', () => `a\n1${'0'.repeat(9e6)}1\n`, /line 2\b.* too large/, DECIMAL],
    [
      'millions of places',
      'a.csv',
      () => `a\n0.1${'0'.repeat(9e6)}1\n`,
      /line 2\b.* decimal places/,
      DECIMAL,
    ],
    [
      'a large Parquet footer',
      'a.parquet',
      () =>
        Buffer.concat([Buffer.from('PAR1'), Buffer.alloc(65 * MIB), int32s(65 * MIB), Buffer.from('PAR1')]),
      /limit of 64 MiB/,
    ],
    [
      'a Parquet page of 2 GiB',
      'a.parquet',
      () => crafted(INT, 1, int32s(1), { header: { uncompressed_page_size: 2 ** 31 - 1 } }),
      /row 1\b.* limit of 256 MiB/,
    ],
    [
      'a Parquet page of billions of values',
      'a.parquet',
      () => crafted(INT, 2 ** 31 - 1, int32s(1)),
      /row 1\b.* limit of 256 MiB/,
    ],
    [
      'a Parquet page that unpacks to more than it states',
      'a.parquet',
      () => crafted(INT, 1, gzipBomb(), { chunk: { codec: 'GZIP' } }),
      /row 1\b.* cannot be decompressed/,
    ],
    [
      'an Asakusa page of 4 GiB',
      'a.bin',
      () => Buffer.concat([HEADER, framed(hex('ffffffff0f 00'))]),
      /byte 15 .* past the limit/,
      inFlags('format=asakusa', 'model=decimal.dmdl'),
    ],
  ]) {
    it(`is refused for ${what} [long]`, () =>
      assertRefusal({ from: scratch.write(name, contents()), flags, message }, scratch));
  }

  const widest = `${times(32_768, (at) => `c${at}`).join()}\n${`${times(32_768, String).join()}\n`.repeat(3)}`;
  for (const between of ['b.tsv', 'b.jsonl', 'b.parquet']) {
    it(`of the most columns goes to ${between} and back [long]`, async () => {
      assertSucceeded(await cappedCopy([scratch.write('a.csv', widest), between], scratch));
      assertSucceeded(await cappedCopy([between, 'c.csv'], scratch));
      assert.ok(scratch.read('c.csv') === widest);
    });
  }

  it('gets a short error for a name that thousands of its columns could mean [long]', () => {
    const spelling = (at) =>
      'abcdefghijklmno'.replace(/./g, (it, bit) => ((at >> bit) & 1 ? it.toUpperCase() : it));
    const from = scratch.write('a.csv', `${times(32_767, spelling).join()}\n`);
    const message = /could mean .{20,500}; match its case/;
    return assertRefusal({ from, flags: ['--columns', spelling(0)], message }, scratch);
  });

  it('may have more comments in a row than a record could hold [long]', async () => {
    const input = ['a\n', ...Array(40).fill(`#${'x'.repeat(MIB)}\r\n`), '1\n2,3\n'];
    const flags = [...inFlags('comment=#'), '--rejects', 'bad.jsonl'];
    assertSucceeded(await cappedCopy(['-', 'b.csv', ...flags], scratch, input));
    assert.equal(scratch.read('b.csv'), 'a\n1\n');
    const { line, text } = JSON.parse(scratch.read('bad.jsonl'));
    assert.deepEqual({ line, text }, { line: 43, text: '2,3' });
  });

  it('may have a long run of zeros in a number for a spreadsheet', async () => {
    const number = `1${'0'.repeat(2e6)}1`;
    const args = [scratch.write('a.csv', `a\n${number}\n`), 'b.csv', '--out', 'spreadsheet=true'];
    const result = await cappedCopy(args, scratch);
    assertSucceeded(result);
    assert.match(result.stderr, /digits.*\(1 value\)/);
    assert.ok(scratch.read('b.csv') === `\ufeffa\r\n${number}\r\n`);
  });
});
