import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { copy } from 'windlass';
import { refuses } from '../../../support/assertions.js';
import { WRITE_METHODS } from '../../../support/databases.js';
import { usePostgres } from '../../../support/postgres.js';
import { readAll, writeAll } from '../../../support/records.js';
import { useScratch } from '../../../support/scratch.js';
import { describeWith } from '../../../support/servers.js';

describeWith('postgres', 'PostgreSQL: rights', (server) => {
  const db = usePostgres(server);
  const scratch = useScratch();
  const csv = (...rows) => scratch.write('in.csv', ['id,name', ...rows, ''].join('\n'));
  const rows = async () => (await db.query('SELECT * FROM t ORDER BY id')).map(String);
  const nextId = async () => Number((await db.query("SELECT nextval('t_id_seq')"))[0][0]);

  for (const right of ['DELETE', 'TRUNCATE']) {
    it(`needs only INSERT and ${right} to truncate`, async () => {
      await db.exec("CREATE TABLE t (id int, name text); INSERT INTO t VALUES (9, 'old')");
      const { location } = await db.account(['INSERT', right]);
      await copy(csv('1,a'), location('t'), { mode: 'truncate' });
      assert.deepEqual(await rows(), ['1,a']);
    });
  }

  it('merges with rights on columns alone', async () => {
    await db.exec("CREATE TABLE t (id int PRIMARY KEY, name text); INSERT INTO t VALUES (1, 'old')");
    const { user, location } = await db.account([]);
    await db.exec(`GRANT SELECT (id, name), INSERT (id, name), UPDATE (name) ON t TO ${user}`);
    await copy(csv('1,a', '2,b'), location('t'), { mode: 'merge' });
    assert.deepEqual(await rows(), ['1,a', '2,b']);
  });

  it('merges exact values of any type with no temporary table, and cuts none to fit', async () => {
    await db.exec(`CREATE TYPE mood AS ENUM ('so so');
      CREATE TABLE t (id int PRIMARY KEY, s text, b bytea, f float8, j json, m mood, at timestamptz, bits bit(3), c char(3));
      CREATE TABLE source (LIKE t); INSERT INTO t (id) VALUES (1);
      INSERT INTO source VALUES (2, NULL), (1, E'it''s \\\\ $1');
      INSERT INTO source VALUES (3, '', '\\x00ff', 0.1::float8 + 0.2, '{"a": 1.0}', 'so so', now(), '101', 'ab')`);
    const { location } = await db.account(['SELECT', 'INSERT', 'UPDATE']);
    await copy(location('source'), location('t'), { mode: 'merge' });
    assert.deepEqual(await db.query('TABLE t ORDER BY id'), await db.query('TABLE source ORDER BY id'));
    await refuses(
      copy(scratch.write('in.csv', 'id,bits\n1,101\n2,1011\n'), location('t'), { mode: 'merge' }),
      {
        line: 3,
      },
    );
  });

  describe('on a sequence', () => {
    beforeEach(() =>
      db.exec(`CREATE TABLE t (id serial PRIMARY KEY, name text); INSERT INTO t VALUES (5, 'old');
        SELECT setval('t_id_seq', 10)`),
    );

    async function account(tableRights, sequenceRights) {
      const { user, location } = await db.account(tableRights);
      if (sequenceRights) await db.exec(`GRANT ${sequenceRights} ON SEQUENCE t_id_seq TO ${user}`);
      const grant = new RegExp(`GRANT SELECT, UPDATE ON SEQUENCE public.t_id_seq TO ${user}`);
      return { table: location('t'), refusal: { code: 'UNSAFE', message: grant } };
    }

    for (const rights of [['INSERT'], ['SELECT', 'INSERT']]) {
      it(`with USAGE and ${rights.join(', ')}, loads ids that it has passed, and names the grant for others`, async () => {
        const { table, refusal } = await account(rights, 'USAGE');
        await copy(csv('10,a'), table, { mode: 'append' });
        for (const out of Object.values(WRITE_METHODS))
          await refuses(copy(csv('11,b', '1,c'), table, { mode: 'append', out }), refusal);
        assert.deepEqual([await rows(), await nextId()], [['5,old', '10,a'], 11]);
      });
    }

    it('with UPDATE, moves it past ids that the account cannot read back, and never back', async () => {
      const { table } = await account(['INSERT'], 'UPDATE');
      await copy(csv('2,a'), table, { mode: 'append' });
      assert.ok((await nextId()) > 10);
      await copy(csv('100,b', '99,c'), table, { mode: 'append' });
      assert.equal(await nextId(), 101);
    });

    it('with no right, loads no id past those that the table had', async () => {
      const { table, refusal } = await account(['SELECT', 'INSERT', 'UPDATE']);
      await copy(csv('5,a', '1,b'), table, { mode: 'merge' });
      await refuses(copy(csv('11,c'), table, { mode: 'merge' }), refusal);
      assert.deepEqual(await rows(), ['1,b', '5,a']);
    });
  });

  it("lifts a role's time limits, but not one that the URL sets [long]", async () => {
    await db.exec('CREATE TABLE t (id int, name text)');
    const { user, location } = await db.account(['SELECT', 'INSERT']);
    await db.exec(`ALTER ROLE ${user} SET statement_timeout = 300; ALTER ROLE ${user} SET idle_session_timeout = 300;
      ALTER ROLE ${user} SET idle_in_transaction_session_timeout = 300`);
    async function* slowly() {
      for (let id = 1; id <= 3; id++) yield sleep(400, { id, name: 'x'.repeat(300_000) });
    }
    const query = 'SELECT 1 AS one FROM pg_sleep(0.5)';
    const model = {
      columns: [
        { name: 'id', type: 'INT' },
        { name: 'name', type: 'TEXT' },
      ],
    };
    await Promise.all([
      readAll(location(), { query }),
      ...Object.values(WRITE_METHODS).map((out) =>
        writeAll(location('t'), slowly(), { mode: 'append', model, ...out }),
      ),
      refuses(readAll(`${location()}?options=-c%20statement_timeout%3D300`, { query }), {
        message: /timeout/,
      }),
    ]);
    assert.equal((await rows()).length, 6);
  });
});
