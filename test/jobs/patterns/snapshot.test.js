import assert from 'node:assert/strict';
import { runJob, update } from 'windlass';
import { describeQuickOn } from '../../support/databases.js';
import { useScratch } from '../../support/scratch.js';

describeQuickOn(['SQLite', 'PgBouncer'], 'a job with snapshot', (database) => {
  const scratch = useScratch();
  const exporter = (name) => scratch.path(`${name}.csv`);

  beforeEach(async () => {
    if (database.family === 'sqlite') await database.exec('PRAGMA journal_mode = WAL');
    await database.exec(
      `CREATE TABLE a (id integer); CREATE TABLE b (id integer); INSERT INTO a VALUES (1); INSERT INTO b VALUES (1)`,
    );
  });

  /** A writer commits while the first table is being read. */
  async function secondTableOf(settings) {
    const transform = update(async () => {
      await database.exec('UPDATE b SET id = id + 1');
    });
    await runJob({
      ...settings,
      resources: { db: database.location() },
      transfers: {
        a: { importer: '@db#a', exporter: exporter('a'), transform },
        b: { importer: '@db#b', exporter: exporter('b') },
        query: { importer: { resource: 'db', query: 'SELECT id FROM b' }, exporter: exporter('query') },
      },
    });
    assert.equal(scratch.read('query.csv'), scratch.read('b.csv'));
    return scratch.read('b.csv');
  }

  it('reads every table as it was at the start [long]', async () => {
    assert.equal(await secondTableOf({ snapshot: true }), 'id\n1\n');
    assert.equal(await secondTableOf({ snapshot: true, commit: 'together', maxProcesses: 3 }), 'id\n2\n');
    assert.equal(await secondTableOf({}), 'id\n4\n');
    assert.ok(await database.isIdle());
  });

  it('writes what it reads only when it commits together', async () => {
    await database.exec('UPDATE b SET id = 2');
    const job = {
      snapshot: true,
      resources: { db: database.location() },
      transfers: {
        there: { importer: '@db#a', exporter: '@db#b' },
        back: { importer: '@db#b', exporter: '@db#a' },
      },
    };
    await assert.rejects(runJob(job), { code: 'USAGE', message: /needs commit: together/ });
    await runJob({ ...job, commit: 'together' });
    assert.deepEqual(await database.query('SELECT a.id, b.id FROM a, b'), [['2', '1']]);
  });

  it('lets go of the database when a transfer fails part-way through its table [long]', async () => {
    for (let doubled = 0; doubled < 17; doubled++) await database.exec('INSERT INTO a SELECT * FROM a');
    const transform = update(() => assert.fail('no'));
    const transfers = {
      a: { importer: database.location('a'), exporter: exporter('a'), transform },
      b: { importer: database.location('b'), exporter: exporter('b') },
    };
    await assert.rejects(runJob({ snapshot: true, maxProcesses: 2, transfers }), { code: 'OPERATOR' });
    assert.ok(await database.isIdle());
  });
});
