import assert from 'node:assert/strict';
import { copy, runJob } from 'windlass';
import { describeEachDatabase } from '../support/databases.js';
import { useProxies } from '../support/proxy.js';
import { useScratch } from '../support/scratch.js';

describeEachDatabase("a job's connections", (db) => {
  const scratch = useScratch();
  const startProxy = useProxies(db);
  const load = (table, id, options) => ({
    importer: scratch.write(`${table}.csv`, `id\n${id}\n`),
    exporter: { location: db.location(table), mode: 'append', ...options },
  });

  it('carry no snapshot, lock or column from one transfer to the next', async () => {
    await db.exec('CREATE TABLE t (id integer); INSERT INTO t VALUES (1)');
    await runJob({
      transfers: {
        before: { importer: db.location('t'), exporter: scratch.path('before.csv') },
        change: {
          importer: scratch.write('in.csv', 'id\n2\n'),
          exporter: { location: db.location('t'), mode: 'append' },
        },
        after: { importer: db.location('t'), exporter: scratch.path('after.csv') },
        empty: { importer: '@void', exporter: db.location('t') },
      },
    });
    assert.deepEqual([scratch.read('before.csv'), scratch.read('after.csv')], ['id\n1\n', 'id\n1\n2\n']);
    assert.deepEqual(await db.query('SELECT id FROM t'), []);
  });

  it('set aside the rows that the server refuses', async () => {
    await db.exec('CREATE TABLE t (id integer PRIMARY KEY)');
    await runJob({ transfers: { t: { ...load('t', '1\n1\n2'), rejects: scratch.path('bad.jsonl') } } });
    assert.deepEqual((await db.query('SELECT id FROM t ORDER BY id')).flat().map(Number), [1, 2]);
    assert.equal(JSON.parse(scratch.read('bad.jsonl')).line, 3);
  });

  it('name the table of the transfer that fails', async () => {
    await db.exec(`CREATE TABLE one (id integer); INSERT INTO one VALUES (1);
      CREATE VIEW two AS SELECT abs(-9223372036854775807 - id) AS overflow FROM one`);
    const transfers = {
      a: { importer: db.location('one'), exporter: scratch.path('a.csv') },
      b: { importer: db.location('two'), exporter: scratch.path('b.csv') },
    };
    await assert.rejects(runJob({ transfers }), /#two: /);
  });

  it('check foreign keys after a load that replaced a parent', async () => {
    await db.exec(`CREATE TABLE parent (id integer PRIMARY KEY);
      CREATE TABLE child (id integer, FOREIGN KEY (id) REFERENCES parent (id))`);
    const transfers = { a: load('parent', 1, { mode: 'truncate' }), b: load('child', 2) };
    await assert.rejects(runJob({ transfers }), /foreign key/i);
    assert.deepEqual((await db.query('SELECT id FROM parent UNION ALL SELECT id FROM child')).join(), '1');
  });

  if (db.name === 'PostgreSQL') {
    it('keep no lock that a condition or a view took', async () => {
      await db.exec(`CREATE TABLE t (id integer); INSERT INTO t VALUES (1);
        CREATE VIEW locking AS SELECT pg_try_advisory_lock(1) AS taken;
        CREATE VIEW locks AS SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()`);
      for (const importer of [
        db.location('locking'),
        { location: db.location('t'), where: 'pg_try_advisory_lock(1)' },
      ]) {
        await runJob({
          transfers: {
            a: { importer, exporter: scratch.path('a.csv') },
            b: { importer: db.location('locks'), exporter: scratch.path('b.csv') },
          },
        });
        assert.equal(scratch.read('b.csv'), 'count\n0\n');
      }
    });
  }

  if (db.family !== 'sqlite') {
    it('do not grow in number with its tables', async () => {
      const tables = ['t1', 't2', 't3', 't4'];
      await db.exec(tables.map((name) => `CREATE TABLE ${name} (id integer)`).join('; '));
      const proxy = await startProxy();
      await copy(proxy.location('t*'), scratch.path('*.csv'));
      assert.deepEqual(
        tables.map((name) => scratch.read(`${name}.csv`)),
        tables.map(() => 'id\n'),
      );
      assert.ok(proxy.links.length < tables.length, `${proxy.links.length} connections`);
    });
  }
});
