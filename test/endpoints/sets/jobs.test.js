import assert from 'node:assert/strict';
import { copy, runJob, write } from 'windlass';
import { refuses } from '../../support/assertions.js';
import { useScratch } from '../../support/scratch.js';
import { filesIn } from './support.js';

describe('delete patterns beside other output', () => {
  const scratch = useScratch();
  const names = () => Object.keys(filesIn(scratch.path('out'))).toSorted();
  const to = (path, ...deletePatterns) => ({
    importer: scratch.write('in.csv', 'k\nx\n'),
    exporter: { resource: 'out', path, ...(deletePatterns.length > 0 && { deletePatterns }) },
  });
  const job = (transfers, options) =>
    runJob({ resources: { out: scratch.path('out') }, transfers, ...options });

  it('must spare the rejects', async () => {
    const set = scratch.path('out/{k}.csv');
    const rejects = scratch.path('out/bad/rows.jsonl');
    const deleting = (pattern) =>
      copy(scratch.write('in.csv', 'k\nx\ny,z\n'), set, { rejects, out: { deletePatterns: [pattern] } });
    const message = /would delete the rejects/;
    await refuses(deleting('*'), { message });
    assert.throws(() => write(set, { rejects, deletePatterns: ['**/*.jsonl'] }), { message });
    await deleting('*.csv');
    assert.deepEqual(names(), ['bad/rows.jsonl', 'x.csv']);
  });

  for (const commit of ['each', 'together']) {
    it(`must spare what another transfer writes, with commit: ${commit}`, async () => {
      const message = /deletePatterns of b could delete what a writes/;
      const b = to('b-{k}.csv', '*.csv', 'sub');
      for (const path of ['a.csv', 'a-{k}.csv', 'sub/{k}.tsv', '{k}/a.tsv']) {
        await refuses(job({ a: to(path), b }, { commit }), { message });
        await refuses(job({ b, a: to(path) }, { commit, maxProcesses: 2 }), { message });
      }
      await refuses(job({ a: { ...to('a.tsv'), rejects: '@out/sub/bad.jsonl' }, b }, { commit }), {
        message,
      });
      assert.deepEqual(scratch.list(), ['in.csv']);
    });

    it(`may share a base path, with commit: ${commit} [long]`, async () => {
      const transfers = { a: to('a-{k}.csv', 'a-*'), b: to('b-{k}.csv', 'b-*'), c: to('c/{k}.csv', '*') };
      for (const maxProcesses of [1, 3]) {
        await job(transfers, { commit, maxProcesses });
        assert.deepEqual(names(), ['a-x.csv', 'b-x.csv', 'c/x.csv']);
      }
    });
  }

  it('may clear a folder for a later transfer, or delete what was read', async () => {
    await job({
      a: to('a-{k}.csv', '*'),
      b: to('b.csv'),
      c: { ...to('c-{k}.csv', 'b*'), importer: '@out/b.csv' },
    });
    assert.deepEqual(names(), ['a-x.csv', 'c-x.csv']);
  });
});
