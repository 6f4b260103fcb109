import assert from 'node:assert/strict';
import { branch, copy, runJob, sequence } from 'windlass';
import { refuses } from '../../support/assertions.js';
import { assertSucceeded, run as runProgram, runCopy, WINDLASS } from '../../support/processes.js';
import { useScratch } from '../../support/scratch.js';
import { useSqlite } from '../../support/sqlite.js';
import { tablesOf } from './support.js';

describe('incremental: usage', () => {
  const scratch = useScratch();
  const database = useSqlite();
  const { source, add, run, ids } = tablesOf(database);

  for (const [type, options, message] of [
    ['INT', () => ({ mode: 'append' }), /mode: 'append'/],
    ['INT', () => ({ mode: 'truncate' }), /mode: 'truncate'/],
    ['INT', () => ({ mode: 'delete' }), /mode: 'delete'/],
    ['INT', () => ({ mode: 'merge' }), /needs a key/],
    ['INT', () => ({ out: { atomic: false } }), /atomic: false/],
    ['INT', () => ({ rejects: scratch.path('bad.jsonl') }), /past a rejected row/],
    ['INT', () => ({ transform: sequence('n') }), /needs all of the records/],
    ['INT', () => ({ transform: branch({ a: scratch.path('a.csv') }, () => 'a') }), /further outputs/],
    ['INT', () => ({ where: 'id > 0 ORDER BY id LIMIT 5' }), /only a condition/],
    ['INT', () => ({ incremental: 'other' }), /no column "other"/],
    ['INT', () => ({ incremental: undefined, lookBack: 1 }), /lookBack needs/],
    ['INT', () => ({ lookBack: '1; --' }), /must be a number, or a time/],
    ['INT', () => ({ lookBack: '5m' }), /a plain number/],
    ['DATE', () => ({ lookBack: 5 }), /a time such as/],
    ['TEXT', () => ({ lookBack: 5 }), /left out/],
    ['DOUBLE', () => ({}), /"at" is DOUBLE/],
  ]) {
    it(`refuses at the first run with ${message.source}`, async () => {
      await source(type);
      await refuses(run(options()), { message });
      assert.deepEqual(await database.tables(), ['s']);
    });
  }

  it('refuses a file as its target', () =>
    refuses(copy(database.location('s'), scratch.path('out.csv'), { incremental: 'at' }), {
      message: /needs a table/,
    }));

  it('is a flag of copy, for a target that takes the name of its source [long]', async () => {
    const flags = ['t.csv', database.location(), '--incremental', 'at', '--look-back', '1d'];
    scratch.write('t.csv', 'id,at\n1,2024-01-05\n');
    assertSucceeded(await runCopy(flags, scratch));
    scratch.write('t.csv', 'id,at\n1,2024-01-05\n2,2024-01-04\n3,2024-01-03\n');
    assertSucceeded(await runCopy(flags, scratch));
    assert.deepEqual(await ids(), [1, 2]);
  });

  it('reads the position anew after a job has checked the transfer [long]', async () => {
    const from = (file) => ({ importer: file, exporter: database.location('t'), incremental: 'at' });
    scratch.write('early.csv', 'id,at\n1,1\n2,2\n');
    scratch.write('late.csv', 'id,at\n1,1\n2,2\n3,3\n');
    scratch.write('job.json', JSON.stringify({ transfers: { a: from('early.csv'), b: from('late.csv') } }));
    assertSucceeded(await runProgram([...WINDLASS, 'run', 'job.json'], scratch));
    assert.deepEqual(await ids(), [1, 2, 3]);
  });

  for (const commit of ['each', 'together']) {
    it(`is a key of a job's transfer, with commit: ${commit} [long]`, async () => {
      const to = (table) => ({
        importer: database.location('s'),
        exporter: database.location(table),
        incremental: 'at',
        lookBack: 1,
      });
      scratch.write('job.json', JSON.stringify({ commit, transfers: { t: to('t'), u: to('u') } }));
      await source('INT');
      await add([1, 1], [2, 5]);
      assertSucceeded(await runProgram([...WINDLASS, 'run', 'job.json'], scratch));
      await database.exec('DELETE FROM s WHERE id = 1');
      await add([3, 4]);
      assertSucceeded(await runProgram([...WINDLASS, 'run', 'job.json'], scratch));
      assert.deepEqual(await ids(), [1, 2, 3]);
    });
  }
});

describe('incremental: in a job', () => {
  const scratch = useScratch();
  const db = useSqlite();

  it('follows a renamed column of a source that an earlier transfer makes', async () => {
    await db.exec('CREATE TABLE t (id INTEGER PRIMARY KEY, at INTEGER)');
    const made = scratch.path('made.csv');
    await runJob({
      transfers: {
        make: { importer: scratch.write('in.csv', 'id,ts\n1,5\n'), exporter: made },
        load: { importer: made, exporter: db.location('t'), rename: { ts: 'at' }, incremental: 'ts' },
      },
    });
    assert.equal((await db.query('SELECT id, at FROM t')).join(), '1,5');
  });
});
