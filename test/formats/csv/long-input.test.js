import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { copy, decode } from 'windlass';
import { assertWarnings, refuses } from '../../support/assertions.js';
import { decodeCsv, modelOf, readAll, writeAll } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';

describe('Long records of text', () => {
  const scratch = useScratch();

  for (const [format, options] of [['csv'], ['jsonl'], ['csv', { escape: '\\' }]]) {
    it(`${options ? '[long] ' : ''}are read back from ${format} with the limit that the summary names [long]`, async () => {
      const path = scratch.path(`big.${format}`);
      const model = modelOf({ v: 'BINARY' });
      const v = Buffer.alloc(5_300_000, 'ab');
      const summary = await writeAll(path, [{ v: Buffer.of(1) }, { v }], { model, ...options });
      assertWarnings(summary, /source option maxRecordBytes: 16777216/);
      await refuses(readAll(path, { model, ...options }), { message: /maxRecordBytes: / });
      const records = await readAll(path, { model, ...options, maxRecordBytes: 16_777_216 });
      assert.ok(records[1].v.equals(v));
    });
  }

  it('are refused past a stated limit, in bytes', async () => {
    for (const options of [{}, { comment: '#' }]) {
      assert.equal((await decodeCsv('a\néé\n', { ...options, maxRecordBytes: 4 })).length, 1);
      await refuses(decodeCsv('a\néé\n', { ...options, maxRecordBytes: 3 }), { line: 2, message: /3 bytes/ });
    }
    for (const [format, text] of [
      ['jsonl', '{"a":1}\n'],
      ['windgate-tsv', 'abcdefg\n'],
    ]) {
      const path = scratch.write('in.txt', text);
      await copy(path, scratch.path('out.csv'), { in: { format, maxRecordBytes: 7 } });
      await refuses(readAll(path, { format, maxRecordBytes: 6 }), { line: 1, message: /6 bytes/ });
    }
  });
});

describe('Input that gives no rows', () => {
  for (const [title, format, head, filler, options] of [
    ['bare separators', 'csv', 'a,b\n1,2\n', ',\n'],
    ['bare separators in another dialect', 'csv', 'a,b\n1,2\n', ',\n', { comment: '#' }],
    ['blank lines', 'csv', 'a,b\n1,2\n', '\n'],
    ['lines to skip', 'csv', '', 'x\n', { skip: Number.MAX_SAFE_INTEGER }],
    ['blank JSON Lines', 'jsonl', '{"a":1}\n', '\n'],
  ]) {
    it(`stops at a signal amid ${title}, although it never waits`, async () => {
      const controller = new AbortController();
      function* endless() {
        yield head;
        setImmediate(() => controller.abort());
        for (const chunk = Buffer.from(filler.repeat(1000)); ;) yield chunk;
      }
      const decoder = decode(format, { ...options, signal: controller.signal });
      await refuses(pipeline(Readable.from(endless()), decoder.resume()), { code: 'ABORTED' });
    });
  }
});
