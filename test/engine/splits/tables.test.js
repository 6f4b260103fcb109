import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { copy, runJob } from 'windlass';
import { describeQuickOn, describeEachMysql } from '../../support/databases.js';
import { usePostgres } from '../../support/postgres.js';
import { useScratch } from '../../support/scratch.js';
import { describeWith } from '../../support/servers.js';
import { useSqlite } from '../../support/sqlite.js';
import { assertAsSerial } from './support.js';

const SPLIT = { parallel: 2, splitBytes: 2000, snapshot: false };
const ROWS = 600;

const insert = (database, table, valuesOf, count = ROWS) =>
  database.exec(
    `INSERT INTO ${table} VALUES ${Array.from({ length: count }, (_, at) => `(${valuesOf(at + 1)})`).join(', ')}`,
  );

/** For splits that give the rows in another order. */
async function assertSameRows(scratch, source, options = {}) {
  const linesOf = async (name, more) => {
    const summary = await copy(source, scratch.path(name), { ...options, ...more });
    return { ...summary, lines: scratch.read(name).split('\n').toSorted() };
  };
  const [serial, split] = [await linesOf('serial.csv'), await linesOf('split.csv', SPLIT)];
  assert.deepEqual(split.lines, serial.lines);
  assert.ok(split.splits > 2, `${split.splits} splits: ${split.warnings}`);
  return split;
}

describeQuickOn(['SQLite'], 'splits of a table', (database) => {
  const scratch = useScratch();
  const source = () => database.location('t');
  const asSerial = (options) => assertAsSerial(scratch, source(), 'out.csv', options, SPLIT);
  const totals = () => database.query('SELECT count(*), sum(id) FROM t');

  async function fill() {
    await database.exec('CREATE TABLE t (id integer PRIMARY KEY, note varchar(300))');
    await insert(database, 't', (id) => `${id}, '${id === 431 ? 'x' : id}${'0'.repeat(60)}'`);
  }

  it('gives the bytes of a serial copy, with where, columns and a cursor too [long]', async () => {
    await fill();
    for (const options of [
      {},
      { where: 'id < 100 OR id > 300 -- the rest', columns: ['note', 'id'] },
      { in: { batchGetUnit: 7 } },
      { where: 'id > :{least}', arguments: { least: '200' } },
    ])
      assert.ok((await asSerial(options)).splits > 2);
    assert.equal((await asSerial({ where: 'id < 0' })).read, 0);
  });

  it('are of one moment, or else one with a note', async () => {
    await fill();
    const run = () => copy(source(), scratch.path('out.csv'), { ...SPLIT, snapshot: undefined });
    if (database.family !== 'mysql') assert.ok((await run()).splits > 2);
    if (database.family === 'postgres') return;
    if (database.family === 'sqlite') await database.exec('PRAGMA journal_mode = WAL');
    const { splits, written, warnings } = await run();
    assert.deepEqual([splits, written], [undefined, ROWS]);
    assert.match(warnings.join(), /one split.*snapshot: false/);
  });

  it('gives a bad row its number in the table [long]', async () => {
    await fill();
    const model = {
      columns: [
        { name: 'id', type: 'INT' },
        { name: 'note', type: 'DECIMAL' },
      ],
    };
    assert.match((await asSerial({ model })).message, /#t\b.*row 431\b/);
    assert.equal((await asSerial({ model, rejects: 'bad.jsonl' })).written, ROWS - 1);
  });

  it('copies a table onto itself [long]', async () => {
    await database.exec('CREATE TABLE t (id integer, note varchar(300))');
    await insert(database, 't', (id) => `${id}, '${'0'.repeat(60)}'`);
    const options = { ...SPLIT, in: database.family === 'mysql' ? { splitColumn: 'id' } : {} };
    assert.ok((await copy(source(), source(), { ...options, mode: 'append' })).splits > 2);
    assert.deepEqual(await totals(), [['1200', '360600']]);
    assert.ok(
      (await copy(source(), source(), { ...options, mode: 'truncate', where: 'id > 100' })).splits > 2,
    );
    assert.deepEqual(await totals(), [['1000', '350500']]);
  });

  it('divides a named column evenly, whatever its skew and NULLs [long]', async () => {
    await database.exec('CREATE TABLE t (id integer, k bigint)');
    const keyOf = (id) =>
      id % 10 === 0 ? 'NULL' : id % 10 === 1 ? 7 : id > 590 ? 2n ** 63n - BigInt(id) : -id;
    await insert(database, 't', (id) => `${id}, ${keyOf(id)}`);
    // 125 rows of 16 bytes fill a split: one for the NULLs, and four or five for the 540 others.
    const { splits } = await assertSameRows(scratch, source(), { in: { splitColumn: 'K' } });
    assert.ok(splits >= 5 && splits <= 7, `${splits}`);
  });

  it('divides by text, dates, decimals and bytes [long]', async () => {
    const { family, types } = database;
    const bytes = family === 'mysql' ? 'varbinary(8)' : types.BINARY;
    await database.exec(
      `CREATE TABLE t (s varchar(40), d ${types.DATETIME}, n ${types.DECIMAL}, b ${bytes}) ${family === 'mysql' ? 'CHARSET utf8mb4' : ''}`,
    );
    const slash = family === 'mysql' ? '\\\\' : '\\';
    const starts = ["o''", slash, 'É', 'e', 'E ', '日本', '😀', '?', ''];
    await insert(database, 't', (id) => {
      const hex = (id * 97).toString(16).padStart(4, '0');
      const blob = family === 'postgres' ? `'\\x${hex}'` : `x'${hex}'`;
      return `'${starts[id % 9]}${id % 50}', '${1400 + id}-02-03 04:05:06.123456', '12345678901234567890.${1000 + id}', ${blob}`;
    });
    for (const splitColumn of ['s', 'd', 'n', 'b'])
      await assertSameRows(scratch, source(), { in: { splitColumn } });
  });

  it('divides a composite key whose first column has few values [long]', async () => {
    const suffix = database.family === 'sqlite' ? 'WITHOUT ROWID' : '';
    await database.exec(
      `CREATE TABLE t (a varchar(9), b integer, c integer, PRIMARY KEY (a, b, c)) ${suffix}`,
    );
    await insert(database, 't', (id) => `'${id < 590 ? 'most' : 'rest'}', ${Math.floor(id / 7)}, ${id}`);
    assert.ok((await asSerial()).splits > 2);
  });

  it('says why a query, a view or an ordering where is one split [long]', async () => {
    await fill();
    await database.exec('CREATE VIEW v AS SELECT * FROM t');
    for (const [name, options, written, reason] of [
      [undefined, { query: 'SELECT id FROM t' }, ROWS, /one split, as a query cannot be divided/],
      ['v', {}, ROWS, /one split, as it is a view; .*splitColumn/],
      ['t', { where: 'id > 0 ORDER BY id DESC LIMIT 5' }, 5, /its where holds more than a condition/],
    ]) {
      const summary = await copy(database.location(name), scratch.path('out.csv'), { ...options, ...SPLIT });
      assert.equal(summary.written, written);
      assert.match(summary.warnings.join(), reason);
    }
    await assertSameRows(scratch, database.location('v'), { in: { splitColumn: 'id' } });
    await database.exec('DROP VIEW v');
  });

  it('refuses a column that the table lacks, and holds nothing afterwards [long]', async () => {
    await fill();
    await assert.rejects(copy(source(), scratch.path('out.csv'), { ...SPLIT, in: { splitColumn: 'x' } }), {
      code: 'COLUMN_MISMATCH',
    });
    const job = {
      resources: { db: database.location() },
      transfers: { a: { importer: '@db#t', exporter: scratch.path('out.csv'), ...SPLIT } },
    };
    assert.ok((await runJob(job)).transfers[0].splits > 2);
    assert.ok(await database.isIdle());
  });
});

describeEachMysql('splits of a table', (database) => {
  const scratch = useScratch();

  it('reads in one a table with no key, or one that sorts otherwise than it compares', async () => {
    await database.exec(
      "CREATE TABLE a (id int); CREATE TABLE b (k enum('z', 'a') PRIMARY KEY); INSERT INTO b VALUES ('z'), ('a')",
    );
    const warningOf = async (table) =>
      (await copy(database.location(table), scratch.path('o.csv'), SPLIT)).warnings.join();
    assert.match(await warningOf('a'), /it has no primary key; .*splitColumn/);
    assert.match(await warningOf('b'), /column "k" is of a type that cannot be divided/);
  });

  it('reads a zero date once [long]', async () => {
    await database.exec("SET sql_mode = ''; CREATE TABLE t (d date NOT NULL, id int, PRIMARY KEY (d, id))");
    await insert(database, 't', (id) => `'${id < 300 ? '0000-00-00' : '2020-01-01'}', ${id}`);
    await assertSameRows(scratch, database.location('t'), { in: { invalidDates: 'null' } });
  });

  it('appends a table without transactions to itself [long]', async () => {
    await database.exec('CREATE TABLE t (id int, note varchar(300)) ENGINE=MyISAM');
    await insert(database, 't', (id) => `${id}, '${'0'.repeat(60)}'`);
    const options = { ...SPLIT, mode: 'append', in: { splitColumn: 'id' }, out: { atomic: false } };
    await copy(database.location('t'), database.location('t'), options);
    assert.deepEqual(await database.query('SELECT count(*), sum(id) FROM t'), [['1200', '360600']]);
  });
});

describe('SQLite: splits of a table', () => {
  const database = useSqlite();
  const scratch = useScratch();

  it('finds the rowid behind a column of that name [long]', async () => {
    await database.exec('CREATE TABLE t (rowid, mixed)');
    await insert(database, 't', (id) => `NULL, ${id < 300 ? id : id < 500 ? "x'4142'" : "'text'"}`);
    assert.ok((await assertAsSerial(scratch, database.location('t'), 'o.csv', {}, SPLIT)).splits > 2);
  });

  it('loses no row to values that cannot be written as bounds [long]', async () => {
    await database.exec('CREATE TABLE t (id INTEGER, k)');
    const keys = (id) => [
      id / 7,
      id,
      `'a' || char(0) || ${id}`,
      `CAST(x'f0${(id % 99) + 100}0' AS TEXT)`,
      `x'${1000 + id}'`,
    ];
    await insert(database, 't', (id) => `${id}, ${keys(id)[id % 5]}`, 1200);
    await assertSameRows(scratch, database.location('t'), { columns: ['id'], in: { splitColumn: 'k' } });
  });
});

describeWith('postgres', 'PostgreSQL: splits of a table', (server) => {
  const database = usePostgres(server);
  const scratch = useScratch();
  const asSerial = (options, source = database.location('t')) =>
    assertAsSerial(scratch, source, 'out.csv', options, SPLIT);
  const rows = (count) => `SELECT id, repeat('x', 100) FROM generate_series(1, ${count}) AS id`;

  /** Operators that have another connection run `sql` as the first record passes. */
  function writerOf(sql) {
    const path = scratch.path('writer.mjs');
    writeFileSync(
      path,
      `import pg from ${JSON.stringify(import.meta.resolve('pg'))};
       import { update } from ${JSON.stringify(import.meta.resolve('windlass'))};
       export default update(async ({ id }) => {
         if (id !== 1) return;
         const client = new pg.Client({ connectionString: ${JSON.stringify(database.superuser())}, ssl: false });
         await client.connect();
         ${sql};
       });`,
    );
    return path;
  }

  for (const [by, options] of [
    ['block', {}],
    ['key', { splitColumn: 'id' }],
  ]) {
    it(`reads every ${by} range at one moment, while a writer moves, removes and adds rows [long]`, async () => {
      await database.exec(`CREATE TABLE t (id int, note text); INSERT INTO t ${rows(1500)}`);
      await copy(database.location('t'), scratch.path('before.csv'));
      const transform = writerOf(`
        await client.query("UPDATE t SET id = 2000 - id, note = 'new'; DELETE FROM t WHERE id % 2 = 0; INSERT INTO t SELECT * FROM t");
        await client.query('VACUUM t');
        await client.end()`);
      const { splits } = await copy(database.location('t'), scratch.path('during.csv'), {
        parallel: 2,
        splitBytes: 8000,
        transform,
        in: options,
      });
      assert.ok(splits > 12, 'most splits start after the writer has committed');
      assert.equal(scratch.read('during.csv'), scratch.read('before.csv'));
      assert.deepEqual(await database.query('SELECT DISTINCT note FROM t'), [['new']]);
    });
  }

  it('fails, rather than waits for ever, behind a statement that waits for the whole transfer [long]', async function () {
    this.timeout(60_000);
    await database.exec(`CREATE TABLE t (id int, note text); INSERT INTO t ${rows(1500)}`);
    const transform = writerOf(`
      client.on('error', () => {}).query('ALTER TABLE t ADD x int').catch(() => {});
      await new Promise((resolve) => setTimeout(resolve, 300))`);
    await assert.rejects(
      copy(database.location('t'), scratch.path('o.csv'), { ...SPLIT, transform }),
      /lock timeout/,
    );
  });

  const PARTITIONED = `
    CREATE TABLE t (id int, note text) PARTITION BY RANGE (id);
    CREATE TABLE high (note text, id int); ALTER TABLE t ATTACH PARTITION high FOR VALUES FROM (400) TO (900);
    CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (400) PARTITION BY HASH (id);
    CREATE TABLE odd PARTITION OF low FOR VALUES WITH (MODULUS 2, REMAINDER 1);
    CREATE TABLE even PARTITION OF low FOR VALUES WITH (MODULUS 2, REMAINDER 0);
    CREATE TABLE rest PARTITION OF t DEFAULT;
    INSERT INTO t ${rows(600)}`;

  it('reads partitions in order, and only those that the condition leaves [long]', async () => {
    await database.exec(PARTITIONED);
    const all = await asSerial();
    const some = await asSerial({ where: 't.id >= 400' });
    assert.ok(some.splits > 2 && some.splits < all.splits / 2);
    assert.equal((await asSerial({ where: 'id > 5000' })).read, 0);
    await assertSameRows(scratch, database.location('t'), { where: 'public.t.id > 9' });
  });

  it('reads heirs, and a materialized view [long]', async () => {
    await database.exec(`
      CREATE TABLE t (id int, note text); CREATE TABLE heir (more int) INHERITS (t);
      INSERT INTO heir ${rows(200)}; INSERT INTO t ${rows(200)}; CREATE MATERIALIZED VIEW m AS TABLE t`);
    assert.equal((await asSerial()).read, 400);
    assert.ok((await asSerial({}, database.location('m'))).splits > 2);
  });

  describe('for a role with few rights', () => {
    const role = `reader_${process.pid}`;
    const source = () =>
      Object.assign(new URL(database.location('t')), { username: role, password: 'pw' }).href;
    before(() => database.exec(`CREATE ROLE ${role} LOGIN PASSWORD 'pw'`));
    beforeEach(() => database.exec(`GRANT USAGE ON SCHEMA public TO ${role}`));
    after(() => database.exec(`DROP OWNED BY ${role}; DROP ROLE ${role}`));

    it("keeps to the parent's grants and policies [long]", async () => {
      await database.exec(`${PARTITIONED}; GRANT SELECT ON t TO ${role}`);
      assert.equal((await assertSameRows(scratch, source())).read, 600);
      await database.exec(`
        GRANT SELECT ON ALL TABLES IN SCHEMA public TO ${role};
        ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY thirds ON t USING (id % 3 = 0)`);
      assert.equal((await assertSameRows(scratch, source(), { in: { rowSecurity: true } })).read, 200);
    });

    it('divides by the primary key where only columns are granted [long]', async () => {
      await database.exec(`
        CREATE TABLE t (id int, note text, PRIMARY KEY (note, id)); INSERT INTO t ${rows(200)};
        GRANT SELECT (id, note) ON t TO ${role}`);
      await assertSameRows(scratch, source());
    });
  });
});
