import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { refuses } from '../../../support/assertions.js';
import { READ_METHODS } from '../../../support/databases.js';
import { usePostgres } from '../../../support/postgres.js';
import { readAll } from '../../../support/records.js';
import { useScratch } from '../../../support/scratch.js';
import { describeWith } from '../../../support/servers.js';

const REFUSAL = { code: 'UNSAFE', message: /rowSecurity: true/ };
const ALL = ['1,mine', '2,theirs', '3,theirs'];

describeWith('postgres', 'PostgreSQL: row-level security', (server) => {
  const db = usePostgres(server);
  const scratch = useScratch();
  const load = (table, options) =>
    copy(scratch.write('in.csv', 'id,tenant\n4,mine\n'), db.location(table), options);
  const rows = async (table = 't') => (await db.query(`SELECT * FROM ${table} ORDER BY id`)).map(String);
  const policyOn = (table) =>
    `ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON ${table} USING (tenant = 'mine')`;

  beforeEach(() =>
    db.exec(`CREATE TABLE t (id int PRIMARY KEY, tenant text);
      INSERT INTO t VALUES (1, 'mine'), (2, 'theirs'), (3, 'theirs'); ${policyOn('t')};
      CREATE VIEW v AS TABLE t; ALTER VIEW v OWNER TO ${db.user};
      CREATE FUNCTION f() RETURNS SETOF t LANGUAGE plpgsql AS 'BEGIN RETURN QUERY TABLE t; END'`),
  );

  for (const [route, table, query] of [
    ['a table', 't'],
    ['a view', 'v'],
    ['a query', undefined, 'TABLE t'],
    ['a function', undefined, 'SELECT * FROM f()'],
  ]) {
    it(`refuses to read ${route} that a policy filters, unless that is accepted`, async () => {
      for (const method of Object.values(READ_METHODS)) {
        await refuses(readAll(db.location(table), { query, ...method }), REFUSAL);
        const seen = await readAll(db.location(table), { query, ...method, rowSecurity: true });
        assert.deepEqual(seen, [{ id: 1, tenant: 'mine' }]);
      }
    });
  }

  it("reads every row as the table's owner, to whom no policy applies", async () => {
    await db.exec(`ALTER TABLE t OWNER TO ${db.user}`);
    assert.equal((await readAll(db.location('t'))).length, 3);
  });

  it('refuses to truncate through a view, or when told to, removes only the visible rows', async () => {
    await refuses(load('v', { mode: 'truncate' }), REFUSAL);
    assert.deepEqual(await rows(), ALL);
    await load('v', { mode: 'truncate', out: { rowSecurity: true } });
    assert.deepEqual(await rows(), ['2,theirs', '3,theirs', '4,mine']);
  });

  it('never cascades to rows that a policy hides', async () => {
    await db.exec(`CREATE TABLE child (id int REFERENCES t ON DELETE CASCADE, tenant text);
      INSERT INTO child VALUES (1, 'theirs'); ${policyOn('child')}`);
    const accepting = { mode: 'truncate', out: { rowSecurity: true } };
    await refuses(load('t', accepting), { code: 'UNSAFE', message: /child/ });
    await db.exec('UPDATE child SET id = 2');
    await load('t', accepting);
    await db.exec('ALTER TABLE t DISABLE ROW LEVEL SECURITY');
    await refuses(load('t', { mode: 'truncate' }), { code: 'UNSAFE', message: /child/ });
    assert.deepEqual(await rows('child'), ['2,theirs']);
  });
});
