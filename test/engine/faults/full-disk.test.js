import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { refuses } from '../../support/assertions.js';
import { assertHolds, csvOf, describeEachServer, fill, GIVEN, OLD, untilIdle } from '../../support/faults.js';
import { assertFailed, run, WINDLASS } from '../../support/processes.js';
import { times } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';
import { useSqlite } from '../../support/sqlite.js';

const rowsOf = (count, id = (number) => number) =>
  times(count, (number) => `${id(number)},${'x'.repeat(1000)}`);

describe('a full disk', () => {
  const db = useSqlite();
  const scratch = useScratch();

  /** No file can grow past 100 KiB. With maxRejects=0, a row that was rejected would change the error. */
  const copyCramped = (...args) =>
    run(
      ['bash', '-c', 'ulimit -f 100 && exec "$@"', 'bash', ...WINDLASS, 'copy', 'in.csv', ...args],
      scratch,
    );
  const NO_REJECTS = ['--rejects', 'bad.jsonl', '--max-rejects', '0'];

  it('under a file leaves the old one', async () => {
    scratch.write('in.csv', csvOf(rowsOf(1000)));
    scratch.write('out.csv', csvOf(OLD));
    assertFailed(await copyCramped('out.csv', ...NO_REJECTS), 1, /cannot write out.csv: file too large/);
    assert.equal(scratch.read('out.csv'), csvOf(OLD));
    assert.deepEqual(scratch.list(), ['in.csv', 'out.csv']);
  });

  it('is noticed at the last byte', () =>
    refuses(copy(scratch.write('in.csv', csvOf(GIVEN)), '/dev/full'), {
      code: 'IO',
      message: /no space left/,
    }));

  for (const [title, rows, mode] of [
    ['at the commit', 1000, 'truncate'],
    ['in the load', 30_000, 'truncate'],
    ['in staging', 30_000, 'merge'],
  ]) {
    it(`under SQLite, ${title}, leaves the old rows and rejects none [long]`, async () => {
      await fill(db, 't', OLD, 'PRIMARY KEY');
      scratch.write('in.csv', csvOf(rowsOf(rows)));
      const result = await copyCramped(db.location('t'), '--mode', mode, ...NO_REJECTS);
      assertFailed(result, 1, /#t: (?:disk I\/O error|database or disk is full)/);
      await assertHolds(db, 't', OLD);
      assert.deepEqual(await db.query('PRAGMA integrity_check'), [['ok']]);
    });
  }

  it('under the rejects commits nothing, and leaves the old rejects', async () => {
    await fill(db, 't');
    scratch.write('in.csv', csvOf([...GIVEN, ...rowsOf(1000, () => 'bad')]));
    scratch.write('bad.jsonl', 'old');
    const result = await copyCramped(db.location('t'), '--mode', 'append', '--rejects', 'bad.jsonl');
    assertFailed(result, 1, /cannot write bad.jsonl: file too large/);
    await assertHolds(db, 't', OLD);
    assert.equal(scratch.read('bad.jsonl'), 'old');
    assert.deepEqual(scratch.list(), ['bad.jsonl', 'in.csv']);
  });
});

describeEachServer('a full disk under the rejects', ({ db, scratch }) => {
  for (const [title, bad] of [
    ['one bad value', ['x,bad']],
    ['many broken constraints', rowsOf(300, () => 1)],
  ]) {
    it(`commits nothing after ${title}`, async () => {
      await fill(db, 't', OLD, 'PRIMARY KEY');
      const source = scratch.write('in.csv', csvOf([...GIVEN, ...bad]));
      await refuses(copy(source, db.location('t'), { mode: 'append', rejects: '/dev/full' }), { code: 'IO' });
      await assertHolds(db, 't', OLD);
      await untilIdle(db);
    });
  }
});

// MySQL has no such limit for one session.
describeEachServer(
  'a server out of temporary space',
  ({ db, scratch }) => {
    it('leaves the old rows, rejects none and is not tried again', async () => {
      await fill(db, 't', OLD, 'PRIMARY KEY');
      const before =
        db.family === 'mysql'
          ? 'SET tmp_memory_table_size = 0, tmp_disk_table_size = 1024'
          : "SET work_mem = '64kB'; SET temp_file_limit = 0; SET enable_indexscan = off";
      const rejects = scratch.path('bad.jsonl');
      const options = {
        mode: 'merge',
        rejects,
        maxRejects: 0,
        retryCount: 1,
        retryInterval: 3600,
        out: { before },
      };
      await refuses(copy(scratch.write('in.csv', csvOf(rowsOf(1000))), db.location('t'), options), {
        code: 'DATABASE',
        message: /is full|temp_file_limit/,
      });
      await assertHolds(db, 't', OLD);
      assert.deepEqual(scratch.list(), ['in.csv']);
    });
  },
  ['postgres', 'mariadb'],
);
