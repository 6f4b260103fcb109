import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { assertCounts, assertWarnings, refuses } from '../../../support/assertions.js';
import { usePostgres } from '../../../support/postgres.js';
import { numberedCsv } from '../../../support/records.js';
import { useScratch } from '../../../support/scratch.js';
import { describeWith } from '../../../support/servers.js';

const LOADED = [
  ['1', 'name 1'],
  ['2', 'name 2'],
];

describeWith('postgres', 'PostgreSQL: tables', (server) => {
  const db = usePostgres(server);
  const scratch = useScratch();
  const load = (location, options) => copy(scratch.write('in.csv', numberedCsv(2)), location, options);
  const rows = (table) => db.query(`SELECT * FROM ${table} ORDER BY id`);

  beforeEach(() => db.exec('CREATE TABLE t (id integer PRIMARY KEY, name text)'));

  it('loads through a view', async () => {
    await db.exec('CREATE VIEW v AS SELECT * FROM t');
    assertCounts(await load(db.location('v')), 2);
    assertCounts(await load(db.location('v'), { mode: 'truncate' }), 2);
    assert.deepEqual(await rows('t'), LOADED);
  });

  const CHILD =
    'CREATE TABLE child (id integer REFERENCES t ON DELETE CASCADE); INSERT INTO child VALUES (1)';
  for (const [route, setUp, target] of [
    ['a view', `INSERT INTO t VALUES (1); ${CHILD}; CREATE VIEW v AS SELECT * FROM t`, 'v'],
    [
      'a partition',
      `CREATE TABLE whole (LIKE t) PARTITION BY RANGE (id); ALTER TABLE whole ATTACH PARTITION t DEFAULT; INSERT INTO t VALUES (1); ${CHILD}`,
      'whole',
    ],
    ['inheritance', 'CREATE TABLE child (extra text) INHERITS (t); INSERT INTO child VALUES (1)', 't'],
  ]) {
    it(`refuses to empty another table through ${route}`, async () => {
      await db.exec(setUp);
      await refuses(load(db.location(target), { mode: 'truncate' }), { code: 'UNSAFE', message: /child/ });
      assert.deepEqual(await db.query('SELECT id FROM child'), [['1']]);
    });
  }

  it('gives the line of a row that a foreign key refuses', async () => {
    await db.exec('INSERT INTO t VALUES (1); CREATE TABLE child (id integer REFERENCES t, name text)');
    await refuses(load(db.location('child')), { code: 'CONSTRAINT', line: 3 });
  });

  it('finds a missing schema in a dry run', () =>
    refuses(load(db.location('nope.t'), { dryRun: true }), { code: 'NOT_FOUND' }));

  for (const [type, changed, kept] of [
    ['numeric(5,2)[]', '{1.005}', '{1.50}'],
    ['money', '1.005', '1.500'],
    ['interval(0)', '00:00:01.6', '00:00:01'],
    ['interval year', '1 year 6 mons', '24 months'],
    ['interval year to month', 'P1Y2M3D', 'P1Y2M'],
    ['interval day', '1.5', '2 weeks'],
    ['interval day to hour', '1 02:30', '1 day 120 minutes ago'],
    ['interval minute[]', '{00:01:00,00:01:30}', '{PT1H5M,NULL}'],
    ['timetz', '10:00:00', '10:00:00+09:30'],
    ['timetz(0)', '10:00:00.6+09', '10:00:00+09'],
    ['tsrange', '[2024-01-01 10:00+09,)', '[2024-01-01 10:00,)'],
  ]) {
    it(`refuses ${changed}, which ${type} would change`, async () => {
      await db.exec(`CREATE TABLE other (v ${type})`);
      const loadValue = (value) => copy(scratch.write('in.csv', `v\n"${value}"\n`), db.location('other'));
      await refuses(loadValue(changed), { code: 'BAD_VALUE', line: 2, value: changed });
      assertCounts(await loadValue(kept), 1);
    });
  }

  it('moves large whole numbers between bigint and float8 exactly', async () => {
    await db.exec('CREATE TABLE floats (v float8); CREATE TABLE longs (v bigint)');
    const select = (value, table) =>
      copy(db.location(), db.location(table), { query: `SELECT ${value} AS v` });
    await refuses(select('1152921504606847000::bigint', 'floats'), { message: /1152921504606846976/ });
    await select('1152921504606846976::float8', 'longs');
    assert.deepEqual(await db.query('SELECT v FROM longs'), [['1152921504606846976']]);
  });

  it('applies rules, which COPY would skip', async () => {
    await db.exec(`CREATE TABLE log (LIKE t);
      CREATE RULE logged AS ON INSERT TO t DO ALSO INSERT INTO log VALUES (NEW.id, NEW.name)`);
    await load(db.location('t'));
    assert.deepEqual([await rows('t'), await rows('log')], [LOADED, LOADED]);
  });

  it('loads and reads a partitioned table', async () => {
    await db.exec(`CREATE TABLE whole (LIKE t) PARTITION BY LIST (id);
      CREATE TABLE one PARTITION OF whole FOR VALUES IN (1); CREATE TABLE rest PARTITION OF whole DEFAULT`);
    await load(db.location('whole'), { mode: 'truncate' });
    await copy(db.location('whole'), db.location('t'));
    assert.deepEqual([await rows('one'), await rows('t')], [[LOADED[0]], LOADED]);
  });

  it('sends batchPutUnit rows in each INSERT', async () => {
    await db.exec(`CREATE TABLE sizes (size bigint);
      CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN INSERT INTO sizes SELECT count(*) FROM added; RETURN NULL; END';
      CREATE TRIGGER note AFTER INSERT ON t REFERENCING NEW TABLE AS added EXECUTE FUNCTION note()`);
    await copy(scratch.write('in.csv', numberedCsv(7)), db.location('t'), { out: { batchPutUnit: 3 } });
    assert.deepEqual(await db.query('SELECT size FROM sizes'), [['3'], ['3'], ['1']]);
  });

  it('fails when a trigger drops a row', async () => {
    await db.exec(`CREATE FUNCTION sift() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN RETURN CASE WHEN NEW.id = 1 THEN NEW END; END';
      CREATE TRIGGER sift BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION sift()`);
    await refuses(load(db.location('t')), { code: 'DATABASE', message: /2 rows.*stored 1/ });
    assert.deepEqual(await rows('t'), []);
  });

  it('fails when a deferred constraint refuses the commit', async () => {
    await db.exec('CREATE TABLE child (id integer REFERENCES t DEFERRABLE INITIALLY DEFERRED, name text)');
    await refuses(load(db.location('child')), { code: 'CONSTRAINT' });
    assert.deepEqual(await rows('child'), []);
  });

  it('names the triggers that ran, and loads without them for their owner', async () => {
    await db.exec(`CREATE TABLE whole (LIKE t, FOREIGN KEY (id) REFERENCES t DEFERRABLE INITIALLY DEFERRED) PARTITION BY LIST (id);
      CREATE TABLE part PARTITION OF whole DEFAULT; INSERT INTO t VALUES (1), (2);
      CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.name = 'stamped'; RETURN NEW; END $$;
      CREATE TRIGGER stamp BEFORE INSERT ON whole FOR EACH ROW EXECUTE FUNCTION stamp();
      ALTER TABLE part ENABLE ALWAYS TRIGGER stamp`);
    const without = { mode: 'truncate', out: { triggers: false } };
    assertWarnings(await load(db.location('whole')), /stamp/);
    await refuses(load(db.location('whole'), without), { message: /owner/ });
    await db.exec(`ALTER TABLE whole OWNER TO ${db.user}; ALTER TABLE part OWNER TO ${db.user}`);
    assertWarnings(await load(db.location('whole'), without));
    assert.deepEqual(await rows('whole'), LOADED);
    const states = await db.query("SELECT tgenabled FROM pg_trigger WHERE tgname = 'stamp' ORDER BY tgrelid");
    assert.deepEqual(states.flat(), ['O', 'A']);
  });

  for (const [kind, declaration, next] of [
    ['serial', 'serial', '6'],
    ['identity', 'int GENERATED ALWAYS AS IDENTITY', '6'],
    ['descending', 'int GENERATED BY DEFAULT AS IDENTITY (INCREMENT -2)', '-11'],
  ]) {
    it(`gives no ${kind} id that the source has given`, async () => {
      await db.exec(`CREATE TABLE a (id ${declaration}, n int); CREATE TABLE b (id ${declaration}, n int);
        INSERT INTO a (n) SELECT generate_series(1, 5); DELETE FROM a WHERE n > 3`);
      await copy(db.location('a'), db.location('b'));
      assert.deepEqual(await db.query('INSERT INTO b DEFAULT VALUES RETURNING id'), [[next]]);
    });
  }

  for (const [kind, setUp, type] of [
    ['citext', 'CREATE EXTENSION citext', 'citext'],
    [
      'a collation that ignores case',
      "CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false)",
      'text COLLATE blind',
    ],
  ]) {
    it(`merges keys of ${kind} by their spelling [long]`, async () => {
      await db.exec(`${setUp}; CREATE TABLE k (id ${type} PRIMARY KEY, n int)`);
      const { location } = await db.account(['SELECT', 'INSERT', 'UPDATE']);
      for (const table of [db.location('k'), location('k')]) {
        await db.exec("TRUNCATE k; INSERT INTO k VALUES ('ab', 0)");
        const merge = (text) => copy(scratch.write('in.csv', `id,n\n${text}`), table, { mode: 'merge' });
        await refuses(merge('cd,1\nCD,2\n'), { line: 3, message: /collation/ });
        await merge('AB,1\n');
        assert.deepEqual(await rows('k'), [['AB', '1']]);
      }
    });
  }

  it("reads and empties a parent's own rows, when child tables are left out", async () => {
    await db.exec(`CREATE TABLE child () INHERITS (t); INSERT INTO child VALUES (9, 'child');
      INSERT INTO t VALUES (8, 'old')`);
    await load(db.location('t'), { mode: 'truncate', out: { childTables: false } });
    await copy(db.location('t'), db.location('own'), { in: { childTables: false } });
    assert.deepEqual([await rows('own'), await rows('child')], [LOADED, [['9', 'child']]]);
  });

  it('refreshes a schema whose foreign keys are on partitions [long]', async () => {
    await db.exec(`CREATE SCHEMA source; CREATE TABLE source.t AS SELECT 1 AS id;
      CREATE TABLE source.a AS SELECT 1 AS id; CREATE TABLE source.z AS SELECT 1 AS id`);
    for (const name of ['a', 'z']) {
      await db.exec(`CREATE TABLE ${name} (id int) PARTITION BY LIST (id); CREATE TABLE ${name}1 PARTITION OF ${name} DEFAULT;
        ALTER TABLE ${name}1 ADD FOREIGN KEY (id) REFERENCES t ON DELETE CASCADE`);
    }
    await db.exec(`REVOKE ALL ON z1 FROM ${db.user}`);
    for (const _ of ['fill', 'refresh'])
      await copy(db.location('source.*'), db.location(), { mode: 'truncate' });
    assert.deepEqual([await rows('a'), await rows('z')], [[['1']], [['1']]]);
  });

  it('finds a table in another schema', async () => {
    await db.exec('CREATE SCHEMA "My.Schema"');
    await load(db.location('"my.schema".t'));
    assert.deepEqual([await rows('"My.Schema".t'), await rows('t')], [LOADED, []]);
  });

  it('prefers an exact name, and refuses to choose among others', async () => {
    await db.exec('CREATE TABLE "Ab" (LIKE t); CREATE TABLE "aB" ("ID" integer, id integer, name text)');
    await load(db.location('aB'));
    assert.deepEqual(
      await rows('"aB"'),
      LOADED.map((row) => [null, ...row]),
    );
    await refuses(load(db.location('ab')), { message: /Ab.*aB|aB.*Ab/ });
  });

  it('refuses a name that the server would cut short', async () => {
    await refuses(copy(scratch.write('in.csv', `${'n'.repeat(64)}\n1\n`), db.location('long')), {
      message: /63/,
    });
    assert.deepEqual(await db.tables(), ['t']);
  });
});
