import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import {
  branch,
  check,
  copy,
  decode,
  encode,
  filter,
  masterCheck,
  read,
  stop,
  summarize,
  write,
} from 'windlass';
import { refuses } from '../../support/assertions.js';
import { useScratch } from '../../support/scratch.js';

describe('the rejects of a pipeline', () => {
  const scratch = useScratch();
  const bad = () => scratch.path('bad.jsonl');
  const run = (text, ...operators) =>
    pipeline(
      read(scratch.write('in.csv', text)),
      ...operators,
      write(scratch.path('out.csv'), { rejects: bad() }),
    );

  for (const count of [1, 1500]) {
    it(`give no columns to the output, with ${count} before its first record`, async () => {
      const totals = summarize({ key: 'item', columns: { total: { sum: 'n' } } });
      await run(`id,item,n\n${'1,,5\n'.repeat(count)}2,a,3\n3,a,4\n`, check({ notNull: 'item' }), totals);
      assert.equal(scratch.read('out.csv'), 'item,total\na,7\n');
      assert.equal(scratch.read('bad.jsonl').trimEnd().split('\n').length, count);
    });
  }

  for (const [other, operator] of Object.entries({
    'an output': () => branch({ a: bad() }, () => 'a'),
    "an output's rejects": () =>
      branch({ a: { location: scratch.path('a.csv'), rejects: bad() } }, () => 'a'),
    'a master': () => masterCheck(bad(), { key: 'id', missed: stop() }),
  })) {
    it(`cannot share a file with ${other}, as those of copy cannot`, async () => {
      const refusal = { code: 'USAGE', message: /a file of their own/ };
      scratch.write('bad.jsonl', '{"id":1}\n');
      await refuses(run('id\n1\n', operator()), refusal);
      await refuses(
        copy(scratch.path('in.csv'), scratch.path('out.csv'), { transform: operator(), rejects: bad() }),
        refusal,
      );
      assert.deepEqual(scratch.list(), ['bad.jsonl', 'in.csv']);
      assert.equal(scratch.read('bad.jsonl'), '{"id":1}\n');
    });
  }

  const source = () => scratch.write('in.csv', 'id\n1\n');
  const target = () => scratch.path('out.csv');
  for (const [clash, ends] of Object.entries({
    "the reader's with the writer's": () => [
      [read(source(), { rejects: bad() })],
      write(target(), { rejects: bad() }),
    ],
    "the reader's with the target": () => [[read(source(), { rejects: bad() })], write(bad())],
    "the writer's with the source": () => [[read(bad())], write(target(), { rejects: bad() })],
    "a decoder's with an encoder's": () => [
      [Readable.from(['id\n1\n']), decode('csv', { rejects: bad() })],
      encode('csv', { rejects: bad() }),
    ],
  })) {
    for (const count of [0, 2]) {
      it(`cannot share ${clash}, across ${count} operators`, async () => {
        scratch.write('bad.jsonl', '{"id":1}\n');
        const [first, last] = ends();
        const operators = Array.from({ length: count }, () => filter(() => true));
        await refuses(pipeline(...first, ...operators, last), {
          code: 'USAGE',
          message: /a file of their own/,
        });
        await last.result;
        assert.equal(scratch.read('bad.jsonl'), '{"id":1}\n');
        assert.ok(!scratch.list().includes('out.csv'));
      });
    }
  }

  it("of the reader cannot replace an operator's output", async () => {
    const piping = pipeline(
      read(source(), { rejects: bad() }),
      branch({ a: bad() }, () => 'a'),
      write(target()),
    );
    await refuses(piping, { code: 'USAGE', message: /a file of their own/ });
  });
});
