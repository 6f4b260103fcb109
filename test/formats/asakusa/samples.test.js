import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { brotliDecompressSync } from 'node:zlib';
import { copy, read } from 'windlass';
import { assertCounts, refuses } from '../../support/assertions.js';
import { byteByByte, times } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';
import { BLOCK, decodeFile, encodeFile, hex, partsOf, sample, samplePath } from './files.js';

const ALL_TYPES = { model: samplePath('all_types.dmdl') };
const NUMBERED = { model: samplePath('numbered.dmdl') };
const NUMBERED_CLASS = 'com.example.dmdl.model.Numbered';

/** The expected rows are in Java's spellings. */
const FROM_JAVA = {
  c_boolean: (text) => text === 'true',
  c_byte: Number,
  c_short: Number,
  c_int: Number,
  c_long: BigInt,
  c_float: (text) => Math.fround(Number(text)),
  c_double: Number,
  c_decimal: (text) =>
    ({ '1E+200': `1${'0'.repeat(200)}`, '-1E-200': `-0.${'0'.repeat(199)}1` })[text] ?? text,
};

function assertSamePages(actual, expected) {
  const [ours, theirs] = [actual, expected].map(partsOf);
  assert.deepEqual(ours.classNames, theirs.classNames);
  assert.equal(ours.pages.length, theirs.pages.length);
  ours.pages.forEach((page, index) => assert.ok(page.equals(theirs.pages[index]), `page ${index} differs`));
}

describe("Asakusa's own files", () => {
  const scratch = useScratch();

  it('reads every type, a byte at a time', async () => {
    const expected = String(sample('all-types.jsonl'))
      .trim()
      .split('\n')
      .map((line) =>
        JSON.parse(line, (name, text) => (text === null ? null : (FROM_JAVA[name]?.(text) ?? text))),
      );
    const records = await decodeFile(byteByByte(sample('all-types.bin')), ALL_TYPES);
    for (const record of records) record.c_float &&= Math.fround(record.c_float);
    assert.deepEqual(records, expected);
  });

  it('writes every type as Asakusa does, except that a negative scale becomes zero', async () => {
    const [page] = partsOf(sample('all-types.bin')).pages;
    const plain = `c000540${(10n ** 200n).toString(16)}`;
    const written = await encodeFile(await decodeFile(sample('all-types.bin'), ALL_TYPES), ALL_TYPES);
    assert.deepEqual(partsOf(written), {
      classNames: ['AllTypes'],
      pages: [hex(page.toString('hex').replace('c087c70101', plain))],
    });
  });

  it('reads and writes a file of no records', async () => {
    assert.deepEqual(await decodeFile(sample('empty.bin'), ALL_TYPES), []);
    const className = 'com.example.dmdl.model.AllTypes';
    assert.deepEqual(await encodeFile([], { ...ALL_TYPES, className }), sample('empty.bin'));
  });

  it('reads several pages, and ends its own at the same records [long]', async () => {
    const records = times(8000, (number) => {
      const seq = number - 1;
      return { seq, label: seq % 10 === 9 ? null : `row-${seq}-${'x'.repeat(seq % 300)}` };
    });
    assert.deepEqual(await decodeFile(sample('multi-page.bin'), NUMBERED), records);
    const written = await encodeFile(records, { ...NUMBERED, className: NUMBERED_CLASS });
    assertSamePages(written, sample('multi-page.bin'));
  });

  describe('of several blocks', () => {
    let file;
    before(() => (file = brotliDecompressSync(sample('multi-block.bin.br'))));
    after(() => (file = undefined));

    it('reads every record [long]', async () => {
      let state = 1;
      const label = times(70_000, () =>
        String.fromCharCode(33 + ((state = (state * 48_271) % 2_147_483_647) % 94)),
      ).join('');
      let seq = 0;
      for await (const record of read(scratch.write('in', file), { ...NUMBERED, format: 'asakusa' }))
        assert.deepEqual(record, { seq: seq++, label });
      assert.equal(seq, 2000);
    });

    it('writes the same pages, in blocks that start at multiples of 64 MiB [long]', async () => {
      const summary = await copy(scratch.write('in', file), scratch.path('out'), {
        ...NUMBERED,
        in: { format: 'asakusa' },
        out: { format: 'asakusa', className: NUMBERED_CLASS },
      });
      assertCounts(summary, 2000);
      assertSamePages(readFileSync(scratch.path('out')), file);
    });

    const changed = (at, byte) => [file.subarray(0, at), Buffer.of(byte), file.subarray(at + 1, BLOCK + 40)];
    const DAMAGED = [
      ['a cut in the padding', () => file.subarray(0, BLOCK - 1), /cut short.*padding/],
      ['a cut between blocks', () => file.subarray(0, BLOCK), /cut short.*block's header/],
      ["a cut after a later block's header", () => file.subarray(0, BLOCK + 40), /cut short.*page's length/],
      ['data in the padding', () => changed(BLOCK - 1, 1), /data after the end of a block/],
      [
        'a later block of another class',
        () => changed(BLOCK + 9, 0x78),
        /byte 67108864 starts a block without/,
      ],
    ];
    for (const [what, damage, message] of DAMAGED) {
      it(`refuses ${what} [long]`, () =>
        refuses(decodeFile(damage(), NUMBERED), { code: 'BAD_RECORD', message }));
    }

    it('refuses a page that overruns its block', async () => {
      let at = 40;
      while (at < BLOCK - 1_000_000) at += 3 + file.readUIntBE(at, 3);
      await refuses(decodeFile(changed(at, 0xff), NUMBERED), { message: /overruns its block/ });
    });
  });
});
