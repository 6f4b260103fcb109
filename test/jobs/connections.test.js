import assert from 'node:assert/strict';
import { copy, runJob } from 'windlass';
import { refuses } from '../support/assertions.js';
import { describeEachDatabase } from '../support/databases.js';
import { useProxies } from '../support/proxy.js';
import { useScratch } from '../support/scratch.js';

describeEachDatabase("a job's connections", (db) => {
  const scratch = useScratch();
  const startProxy = useProxies(db);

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

  it('name the table of the transfer that fails', async () => {
    await db.exec('CREATE TABLE one (id integer); CREATE TABLE two (id integer)');
    const transfers = {
      a: { importer: db.location('one'), exporter: scratch.path('a.csv') },
      b: { importer: { location: db.location('two'), where: 'typo = 1' }, exporter: scratch.path('b.csv') },
    };
    await refuses(runJob({ transfers }), { code: 'DATABASE', message: /#two: / });
  });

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
