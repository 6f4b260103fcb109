import assert from 'node:assert/strict';
import { Client } from 'pg';
import { copy } from 'windlass';
import { assertCounts, refuses, until } from '../../../support/assertions.js';
import { READ_METHODS } from '../../../support/databases.js';
import { usePostgres } from '../../../support/postgres.js';
import { atRequest, quiet, useProxies } from '../../../support/proxy.js';
import { useScratch } from '../../../support/scratch.js';
import { describeWith } from '../../../support/servers.js';

const VALUES = `SELECT 0.1::float8 + 0.2 AS f, date '2024-02-01' AS d, interval '-1 day +02:00' AS i,
  timestamptz '2024-02-01 10:00Z' AS t, '\\x00ff'::bytea AS b`;
const EXPORTED = 'f,d,i,t,b\n0.30000000000000004,2024-02-01,-1 days +02:00:00,2024-02-01T10:00:00Z,\\x00ff\n';

/** All that one client could leave behind for the next. */
const STATE = `SELECT
  (SELECT count(*) FROM pg_settings WHERE source = 'session' AND name NOT IN
    ('application_name', 'client_encoding', 'DateStyle', 'TimeZone', 'standard_conforming_strings'))::int AS settings,
  current_setting('DateStyle') AS style, coalesce(current_setting('app.tenant', true), '') AS tenant,
  (SELECT count(*) FROM pg_class WHERE relnamespace = pg_my_temp_schema())::int AS tables,
  (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid())::int AS locks`;

describeWith('pgbouncer', 'PgBouncer: sharing a pool', (server) => {
  const db = usePostgres(server);
  const scratch = useScratch();
  const startProxy = useProxies(db);
  const clients = [];
  const csv = (...rows) => scratch.write('in.csv', ['id,name', ...rows, ''].join('\n'));
  const rows = async () => (await db.query('SELECT * FROM t ORDER BY id')).map(String);

  beforeEach(() =>
    db.exec("CREATE TABLE t (id int PRIMARY KEY, name text); INSERT INTO t VALUES (1, 'old')"),
  );
  afterEach(() => Promise.all(clients.splice(0).map((client) => client.end())));

  /** Other clients, which between them hold every idle connection of the pool. */
  async function takePool() {
    const [[idle]] = await db.query(`SELECT count(*) FROM pg_stat_activity WHERE usename = '${db.user}'`);
    for (let count = 0; count < Math.max(Number(idle), 2); count++) {
      const client = new Client(db.url).on('error', () => {});
      clients.push(client);
      await client.connect();
      await client.query('BEGIN');
    }
    return clients;
  }

  async function assertPoolIsClean() {
    for (const client of await takePool()) {
      const [state] = (await client.query(STATE)).rows;
      assert.deepEqual(state, { settings: 0, style: 'German, DMY', tenant: '', tables: 0, locks: 0 });
    }
  }

  it("takes a URL's search path and time zone, which the pooler would refuse at login", async () => {
    await db.exec('CREATE SCHEMA "my own"; CREATE TABLE "my own".z AS SELECT 1 AS id');
    const options = encodeURIComponent(String.raw`-c search_path="my\ own" --timezone=Europe/Oslo`);
    const query = "SELECT id, current_setting('TimeZone') AS zone FROM z";
    await copy(`${db.location()}?options=${options}`, scratch.path('out.csv'), { query });
    assert.equal(scratch.read('out.csv'), 'id,zone\n1,Europe/Oslo\n');
    await db.exec('DROP SCHEMA "my own" CASCADE');
  });

  it("exports exact values whatever the role's settings, and leaves those as they were", async () => {
    for (const options of Object.values(READ_METHODS)) {
      await copy(db.location(), scratch.path('out.csv'), { query: VALUES, in: options });
      assert.equal(scratch.read('out.csv'), EXPORTED);
    }
    await assertPoolIsClean();
  });

  it('merges again and again, and leaves no staged row of a run that failed', async () => {
    await copy(csv('1,a', '2,b'), db.location('t'), { mode: 'merge' });
    await refuses(
      copy(csv('9,failed'), db.location('t'), { mode: 'merge', out: { after: 'SELECT 1 / 0' } }),
      {
        message: /division by zero/,
      },
    );
    await copy(csv('2,c'), db.location('t'), { mode: 'merge' });
    await copy(csv('3,d'), db.location('t'), { mode: 'merge' });
    assert.deepEqual(await rows(), ['1,a', '2,c', '3,d']);
    await assertPoolIsClean();
  });

  it("leaves nothing of a user's SQL to other clients", async () => {
    const before = `SET work_mem = '7MB'; SELECT set_config('app.tenant', 'a', false), pg_advisory_lock(1);
      CREATE TEMPORARY TABLE scratch (id int)`;
    await copy(csv('2,b'), db.location('t'), { mode: 'append', out: { before } });
    const query = "SELECT set_config('app.tenant', 'b', false) AS tenant";
    await copy(db.location(), scratch.path('out.csv'), { query });
    assert.deepEqual(await rows(), ['1,old', '2,b']);
    await assertPoolIsClean();
  });

  it('reads splits from one snapshot [long]', async () => {
    await db.exec("INSERT INTO t SELECT n, repeat('x', 500) FROM generate_series(2, 500) n");
    assertCounts(await copy(db.location('t'), db.location('u'), { parallel: 2, splitBytes: 65_536 }), 500);
    assert.deepEqual(await db.query('TABLE t EXCEPT TABLE u'), []);
    await assertPoolIsClean();
  });

  it('waits for a slow statement on whichever connection it got [long]', async () => {
    const out = { timeout: 0.5, after: 'SELECT pg_sleep(1.2)' };
    assertCounts(await copy(csv('2,b'), db.location('t'), { mode: 'merge', out }), 1);
  });

  it('stops its own statement when cancelled, and no other client', async () => {
    await copy(csv('2,b'), db.location('t'), { mode: 'append' });
    const others = await takePool();
    const controller = new AbortController();
    const options = { mode: 'truncate', out: { after: 'SELECT pg_sleep(600)' }, signal: controller.signal };
    const copied = copy(csv('3,c'), db.location('t'), options);
    const sleepers = async () =>
      (await db.query("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'")).length;
    await until(sleepers, 'the statement runs');
    controller.abort();
    await refuses(copied, { code: 'ABORTED' });
    await until(async () => (await sleepers()) === 0, 'the statement has stopped');
    for (const client of others) await client.query('SELECT 1');
    assert.deepEqual(await rows(), ['1,old', '2,b']);
  });

  it('ends the transaction of a silent connection, so that a retry is not blocked [long]', async () => {
    const proxy = await startProxy();
    void proxy.when(atRequest(/new 3/), quiet);
    const options = { mode: 'truncate', out: { timeout: 1 }, retryCount: 1, retryInterval: 0 };
    await copy(csv('3,new 3'), proxy.location('t'), options);
    assert.deepEqual(await rows(), ['3,new 3']);
  });
});
