import assert from 'node:assert/strict';
import { readFileSync, statSync, symlinkSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { copy, read, write } from 'windlass';
import { refuses } from '../../support/assertions.js';
import { useScratch } from '../../support/scratch.js';
import { fill } from './support.js';

describe('a pattern over the files of other programs', () => {
  const scratch = useScratch();
  const valuesOf = async (pattern, options) =>
    (await read(scratch.path(pattern), options).toArray()).map(({ v }) => v);

  async function parquet() {
    await copy(scratch.write('row.csv', 'v\nx\n'), scratch.path('row.parquet'));
    return readFileSync(scratch.path('row.parquet'));
  }

  it('passes over work folders and marks, unless it names them', async () => {
    const work = [
      '_temporary/0/task_1/a.csv',
      'k/_temporary/a.csv',
      '.spark-staging-4f/a.csv',
      '.hive-staging_hive_2024/-ext-10000/a.csv',
      '_tmp.-ext-10002/a.csv',
      '_spark_metadata/0',
      '__magic_job-1/a.csv',
      '.ipynb_checkpoints/a-checkpoint.csv',
      'b.csv._COPYING_',
      '_SUCCESS',
      '_committed_123',
      '_metadata',
    ];
    const kept = ['_old/a.csv', 'a.csv', 'temporary/a.csv'];
    fill(scratch, Object.fromEntries([...work, ...kept].map((name) => [`t/${name}`, `v\n${name}\n`])));
    assert.deepEqual(await valuesOf('t/**'), kept);
    assert.deepEqual(await valuesOf('t/_temporary/**'), [work[0]]);
    assert.deepEqual(await valuesOf('t/*/_temporary/*'), [work[1]]);
  });

  for (const [kind, log] of Object.entries({
    Delta: '_delta_log/0.json',
    Hudi: '.hoodie/hoodie.properties',
    'Spark streaming': '_spark_metadata/0',
    Iceberg: 'metadata/v1.metadata.json',
  })) {
    it(`refuses the files of a table of ${kind}, from above and from below`, async () => {
      const bytes = await parquet();
      fill(scratch, {
        [`lake/t/${log}`]: '{}',
        'lake/t/data/k=1/p.parquet': bytes,
        'lake/u/p.parquet': bytes,
      });
      for (const pattern of ['lake/**/*.parquet', 'lake/t/*/*/*.parquet', 'lake/t/data/k=1/*.parquet']) {
        const message = new RegExp(`lake/t is an? ${kind} table.*ignoreTableLog: true`);
        await refuses(valuesOf(pattern), { code: 'UNSAFE', message });
      }
      assert.deepEqual(await valuesOf('lake/*/*.parquet'), ['x']);
      assert.deepEqual(await valuesOf('lake/t/**/*.parquet', { ignoreTableLog: true }), ['x']);
    });
  }
});

describe("a pattern that matches the run's own outputs", () => {
  const scratch = useScratch();
  const run = (from, to, options) => copy(scratch.path(from), scratch.path(to), options);
  beforeEach(() => fill(scratch, { 'own/a.csv': 'k,n\nx,1\n', 'own/part-b.csv': 'k,n\ny,2\n' }));

  for (const target of [
    'own/all.csv',
    'own/../own/all.csv',
    'link/all.csv',
    'own/part-*.csv',
    'own/by/{k}.csv',
  ]) {
    it(`leaves out ${target}`, async () => {
      symlinkSync('own', scratch.path('link'));
      const first = await run('own/**/*.csv', target);
      const second = await run('own/**/*.csv', target);
      assert.deepEqual([first.written, first.warnings, second.written], [2, [], 2]);
      assert.match(second.warnings[0], /not read, as the run writes to /);
    });
  }

  it('leaves out the target of a pipeline', async () => {
    for (let round = 0; round < 2; round++)
      await pipeline(read(scratch.path('own/*.csv')), write(scratch.path('own/all.csv')));
    assert.equal(scratch.read('own/all.csv'), 'k,n\nx,1\ny,2\n');
  });

  it('leaves out the rejects, which only their owner may read', async () => {
    fill(scratch, { 'own/c.csv': 'k,n\n1,2,3\n' });
    const rejects = scratch.path('own/bad.csv');
    for (let round = 0; round < 2; round++) {
      const { written, rejected } = await run('own/*.csv', 'out.csv', { rejects });
      assert.deepEqual([written, rejected], [2, 1]);
    }
    assert.equal((await read(scratch.path('own/*.csv'), { rejects }).toArray()).length, 2);
    assert.equal(statSync(rejects).mode & 0o777, 0o600);
  });

  it('is refused where inputs look like outputs, or rows would be lost', async () => {
    await refuses(run('own/*.csv', 'own/{k}.csv'), { code: 'UNSAFE', message: /may be an output of/ });
    await refuses(run('own/*.csv', 'own/a.csv', { out: { deletePatterns: ['*.csv'] } }), { code: 'UNSAFE' });
    await refuses(run('own/a*.csv', 'own/a.csv'), { code: 'NOT_FOUND', message: /only what the run itself/ });
    assert.equal(scratch.read('own/a.csv'), 'k,n\nx,1\n');
  });

  it('reads a target that it names without a wildcard', async () => {
    await run('own/{a|part-b}.csv', 'own/a.csv');
    assert.equal(scratch.read('own/a.csv'), 'k,n\nx,1\ny,2\n');
  });
});
