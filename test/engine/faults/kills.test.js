import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { copy } from 'windlass';
import { until } from '../../support/assertions.js';
import {
  assertHolds,
  COMMIT,
  csvOf,
  describeEachServer,
  fill,
  GIVEN,
  inTurn,
  OLD,
  sessionsRunning,
  together,
  untilIdle,
} from '../../support/faults.js';
import { start, startCopy, WINDLASS } from '../../support/processes.js';
import { atAnswerTo, atRequest, quiet } from '../../support/proxy.js';
import { MANY, numberedCsv, times } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';
import { useSqlite } from '../../support/sqlite.js';

async function kill({ child, ended }) {
  child.kill('SIGKILL');
  const { status, stderr } = await ended;
  assert.equal(status, 'SIGKILL', stderr);
}

describeEachServer('kill -9', ({ db, startProxy, scratch }) => {
  const POINTS = {
    'with the table emptied': { trigger: atRequest(/new 3/), before: OLD, after: OLD },
    'before the commit': { trigger: atRequest(COMMIT), before: OLD, after: OLD },
    'after the commit': { trigger: atAnswerTo(COMMIT), before: OLD, after: GIVEN },
    'with a table created': { trigger: atRequest(/new 3/) },
    'with a created table filled': { trigger: atRequest(db.family === 'mysql' ? /RENAME/ : COMMIT) },
  };

  it('at any point leaves the old rows or the new, and nothing that a rerun does not clear [long]', async () => {
    const source = scratch.write('in.csv', csvOf(GIVEN));
    await inTurn(POINTS, ({ before }, table) => before && fill(db, table, before));
    await together(POINTS, async ({ trigger }, table) => {
      const proxy = await startProxy();
      const reached = proxy.when(trigger, quiet);
      const args = [source, proxy.location(table), '--mode', 'truncate', '--rejects', `${table}.jsonl`];
      const started = start([...WINDLASS, 'copy', ...args], scratch);
      await Promise.race([reached, started.ended]);
      await kill(started);
      await proxy.drain();
    });
    await untilIdle(db);
    await inTurn(POINTS, async ({ after }, table) => {
      await assertHolds(db, table, after);
      await copy(source, db.location(table), { mode: 'truncate', rejects: scratch.path(`${table}.jsonl`) });
      await assertHolds(db, table, GIVEN);
    });
    const tables = times(Object.keys(POINTS).length, (number) => `t${number - 1}`);
    assert.deepEqual(await db.tables(), tables);
    assert.deepEqual(scratch.list(), ['in.csv', ...tables.map((table) => `${table}.jsonl`)]);
  });
});

describeEachServer(
  'kill -9 in a wait for a lock',
  ({ db, scratch }) => {
    it('leaves no request in the queue, where it would block every reader', async () => {
      await fill(db, 't');
      await db.exec('BEGIN; SELECT * FROM t');
      try {
        const args = [scratch.write('in.csv', csvOf(GIVEN)), db.location('t'), '--mode', 'truncate'];
        const started = start([...WINDLASS, 'copy', ...args], scratch);
        const waiting = async () => (await sessionsRunning(db, 'LOCK TABLE%MODE')).length;
        await until(waiting, 'it waits for the lock');
        await kill(started);
        await until(async () => (await waiting()) === 0, 'its session has gone');
      } finally {
        await db.exec('ROLLBACK');
      }
    });
  },
  ['postgres'],
);

describe('SQLite: kill -9', () => {
  const db = useSqlite();
  const scratch = useScratch();
  const file = () => db.location().slice('sqlite:'.length);
  const ENDLESS =
    'after=SELECT count(*) FROM (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i FROM n)';
  // More than the page cache holds, so that new pages have reached the file.
  const input = csvOf(times(30_000, (id) => `${id},${'x'.repeat(1000)}`));

  for (const [title, before, ends] of [
    ['while it loads', OLD, false],
    ['before the commit', OLD, true],
    ['with a created table filled', undefined, true],
  ]) {
    it(`${title} leaves the old rows`, async () => {
      if (before) await fill(db, 't', before);
      const started = await startCopy(
        [db.location('t'), '--mode', 'truncate', '--out', ENDLESS],
        scratch,
        input,
      );
      if (ends) started.child.stdin.end();
      await until(() => statSync(file(), { throwIfNoEntry: false })?.size > 1e6, 'the file has grown');
      await kill(started);
      await assertHolds(db, 't', before);
      await copy(scratch.write('in.csv', csvOf(GIVEN)), db.location('t'), { mode: 'truncate' });
      await assertHolds(db, 't', GIVEN);
      assert.deepEqual(await db.query('PRAGMA integrity_check'), [['ok']]);
      assert.equal(statSync(`${file()}-journal`, { throwIfNoEntry: false }), undefined);
    });
  }
});

describe('a file: kill -9', () => {
  const scratch = useScratch();

  for (const [title, input, old] of [
    ['at its first rows', numberedCsv(100), csvOf(OLD)],
    ['while it is written', numberedCsv(MANY), csvOf(OLD)],
    ['while a new one is written', numberedCsv(MANY), undefined],
  ]) {
    it(`${title} leaves what was there, and temporary files that a rerun removes`, async () => {
      if (old) scratch.write('out.csv', old);
      const started = await startCopy(['out.csv', '--rejects', 'bad.jsonl'], scratch, input);
      await until(() => scratch.list().filter((name) => name.endsWith('.tmp')).length === 2, 'it writes');
      await kill(started);
      assert.equal(scratch.list().includes('out.csv') ? scratch.read('out.csv') : undefined, old);
      const source = scratch.write('in.csv', csvOf(GIVEN));
      await copy(source, scratch.path('out.csv'), { rejects: scratch.path('bad.jsonl') });
      assert.equal(scratch.read('out.csv'), csvOf(GIVEN));
      assert.deepEqual(scratch.list(), ['bad.jsonl', 'in.csv', 'out.csv']);
    });
  }
});
