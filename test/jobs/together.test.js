import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { runJob } from 'windlass';
import { describeQuickOn } from '../support/databases.js';
import { useScratch } from '../support/scratch.js';

describeQuickOn(['SQLite', 'PgBouncer', 'MariaDB'], 'committing together into empty tables', (db) => {
  const scratch = useScratch();
  const ids = async (table) => (await db.query(`SELECT id FROM ${table} ORDER BY id`)).join();
  const family = async () => [await ids('parents'), await ids('children')];
  const load = (table, rows, options) => ({
    importer: scratch.write(`${table}.csv`, `id\n${rows.join('\n')}\n`),
    exporter: { location: db.location(table), ...options },
  });

  /** Only a load without staging fails on a constraint before the later transfers start. */
  async function failedRun(transfers) {
    const error = await runJob({ commit: 'together', transfers }).then(assert.fail, (each) => each);
    assert.equal(error.code, 'CONSTRAINT');
    return error.transfers.at(-1).outcome === 'skipped' ? 'direct' : 'staged';
  }

  beforeEach(() =>
    db.exec(`CREATE TABLE parents (id integer PRIMARY KEY); CREATE TABLE last (id integer);
      CREATE TABLE children (id integer, FOREIGN KEY (id) REFERENCES parents (id))`),
  );

  // MySQL and MariaDB cannot create a table in a transaction.
  if (db.family !== 'mysql')
    it('creates a new table before a trigger writes to it', async () => {
      await db.exec(db.afterInsert('last', 'INSERT INTO fresh VALUES (7)'));
      const transfers = { a: load('last', [1]), b: load('fresh', [2], { mode: 'append' }) };
      await runJob({ commit: 'together', transfers });
      assert.equal(await ids('fresh'), '2,7');
    });

  it('writes straight to them, and still commits all or nothing', async () => {
    const transfers = { a: load('parents', [1, 2]), b: load('children', [3]), c: load('last', [1]) };
    assert.equal(await failedRun(transfers), 'direct');
    assert.deepEqual(await family(), ['', '']);
    const result = await runJob({
      commit: 'together',
      transfers: { ...transfers, b: load('children', [2]) },
    });
    assert.deepEqual(
      result.transfers.map(({ written }) => written),
      [2, 1, 1],
    );
    assert.deepEqual(await family(), ['1,2', '2']);
  });

  it('stages the rows if a later table must be emptied', async () => {
    await db.exec('INSERT INTO last VALUES (7)');
    assert.equal(await failedRun({ a: load('parents', [1, 1]), b: load('last', [1]) }), 'staged');
    assert.equal(await ids('last'), '7');
  });

  it("runs a later load's SQL before any rows", async () => {
    const transfers = { a: load('parents', [1]), b: load('last', [1], { before: 'DELETE FROM parents' }) };
    await runJob({ commit: 'together', transfers });
    assert.equal(await ids('parents'), '1');
  });

  it('lets a later transfer read the old contents of a written table', async () => {
    await db.exec('INSERT INTO parents VALUES (1)');
    const b = { importer: db.location('parents'), exporter: db.location('last') };
    await runJob({ commit: 'together', transfers: { a: load('parents', [2], { mode: 'append' }), b } });
    assert.deepEqual([await ids('parents'), await ids('last')], ['1,2', '1']);
  });

  if (db.family !== 'mysql') {
    it('leaves no table that it created before a failure', async () => {
      const transfers = { a: load('made', [1]), b: load('children', [3]), c: load('last', [1]) };
      assert.equal(await failedRun(transfers), 'direct');
      assert.deepEqual(await db.tables(), ['children', 'last', 'parents']);
    });

    it('starts again, and writes each row once, if a later source outgrows its guessed type', async () => {
      const rows = [...Array(30_000).keys(), 'text'];
      const result = await runJob({
        commit: 'together',
        transfers: { a: load('last', [1], { mode: 'append' }), b: load('made', rows) },
      });
      assert.deepEqual(
        result.transfers.map(({ written }) => written),
        [1, rows.length],
      );
      assert.equal(await ids('last'), '1');
    });

    it('takes rows that refer to later rows of their table', async () => {
      await db.exec('CREATE TABLE t (id integer PRIMARY KEY, next integer REFERENCES t (id))');
      const importer = scratch.write('t.csv', 'id,next\n1,2\n2,3\n3,\n');
      const exporter = { location: db.location('t'), batchPutUnit: 1 };
      await runJob({ commit: 'together', transfers: { a: load('last', [1]), b: { importer, exporter } } });
      assert.deepEqual([await ids('last'), await ids('t')], ['1', '1,2,3']);
    });
  }

  if (db.family === 'postgres') {
    it('keeps the rows of a partition that is loaded before its table', async () => {
      await db.exec(`CREATE TABLE t (id integer) PARTITION BY LIST (id);
        CREATE TABLE one PARTITION OF t FOR VALUES IN (1); CREATE TABLE two PARTITION OF t DEFAULT`);
      await runJob({ commit: 'together', transfers: { a: load('one', [1]), b: load('t', [2]) } });
      assert.equal(await ids('t'), '1,2');
    });
  }

  if (db.connect) {
    it('replaces rows that another writer commits as the job begins', async () => {
      const other = await db.connect();
      await other.exec('BEGIN');
      await other.exec('INSERT INTO last VALUES (7)');
      const job = runJob({
        commit: 'together',
        transfers: { a: load('parents', [1]), b: load('last', [1]) },
      });
      await setTimeout(150);
      await other.exec('COMMIT');
      await Promise.all([job, other.end()]);
      assert.equal(await ids('last'), '1');
    });
  }
});
