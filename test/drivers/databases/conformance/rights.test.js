import assert from 'node:assert/strict';
import { copy, runJob } from 'windlass';
import { assertCounts, assertWarnings, refuses } from '../../../support/assertions.js';
import { describeQuickOn } from '../../../support/databases.js';
import { numberedCsv, readAll } from '../../../support/records.js';
import { useScratch } from '../../../support/scratch.js';

const LEAST_RIGHTS = {
  append: ['INSERT'],
  truncate: ['INSERT', 'DELETE'],
  merge: ['SELECT', 'INSERT', 'UPDATE'],
  delete: ['SELECT', 'DELETE'],
};

describeQuickOn(['PgBouncer', 'MySQL'], 'an account with the least rights', (db) => {
  if (!db.account) return;
  const scratch = useScratch();
  const rows = async (table = 't') => (await db.query(`SELECT * FROM ${table} ORDER BY 1`)).join(' ');
  const rejects = () => scratch.path('rejects.jsonl');
  const rejectedLines = () =>
    scratch
      .read('rejects.jsonl')
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line).line);
  const loaderWith = async (rights) => {
    const { location } = await db.account(rights);
    return (csv, options, table = 't') => copy(scratch.write('in.csv', csv), location(table), options);
  };

  beforeEach(() =>
    db.exec(`CREATE TABLE t (id INTEGER PRIMARY KEY, name VARCHAR(20) NOT NULL CHECK (name <> 'banned'));
      INSERT INTO t VALUES (1, 'old')`),
  );

  it('reads with SELECT', async () => {
    const { location } = await db.account(['SELECT']);
    assert.deepEqual(await readAll(location('t')), [{ id: 1, name: 'old' }]);
  });

  for (const [mode, first, expected] of [
    ['append', 2, '1,old 2,a 4,c'],
    ['truncate', 2, '2,a 4,c'],
    ['merge', 1, '1,a 4,c'],
  ]) {
    it(`loads in mode ${mode} with ${LEAST_RIGHTS[mode].join(', ')}, also with rejects`, async () => {
      const load = await loaderWith(LEAST_RIGHTS[mode]);
      const csv = `id,name\n${first},a\n3,banned\n4,c\n`;
      await refuses(load(csv, { mode }), { code: 'CONSTRAINT', line: 3 });
      assert.equal(await rows(), '1,old');
      await load(csv, { mode, rejects: rejects() });
      assert.deepEqual([await rows(), rejectedLines()], [expected, [3]]);
      assertCounts(await load('id,name\n5,e\n', { mode, out: { method: 'insert' } }), 1);
    });
  }

  it('loads in mode delete with SELECT, DELETE', async () => {
    const load = await loaderWith(LEAST_RIGHTS.delete);
    assertWarnings(await load('id\n1\n9\n', { mode: 'delete' }), /matched no row.*1 key/);
    assert.equal(await rows(), '');
  });

  it('needs a mode where it cannot see that the table is empty, and allowEmpty to empty it', async () => {
    const load = await loaderWith(LEAST_RIGHTS.truncate);
    await refuses(load('id,name\n2,a\n'), { code: 'MODE_REQUIRED', message: /may not read/ });
    await refuses(load('id,name\n', { mode: 'truncate' }), { code: 'EMPTY_SOURCE' });
    assert.equal(await rows(), '1,old');
  });

  it('fills an empty table without a mode with SELECT, INSERT', async () => {
    await db.exec('DELETE FROM t');
    await (
      await loaderWith(['SELECT', 'INSERT'])
    )('id,name\n2,a\n');
    assert.equal(await rows(), '2,a');
  });

  it('is told the rights that the mode needs', async () => {
    const load = await loaderWith(['INSERT', 'UPDATE']);
    await refuses(load('id,name\n1,a\n', { mode: 'merge' }), {
      code: 'DATABASE',
      message: /mode merge needs .*SELECT/,
    });
    await refuses(load('id,name\n1,a\n', { mode: 'truncate' }), {
      code: 'DATABASE',
      message: /mode truncate needs .*DELETE/,
    });
    assert.equal(await rows(), '1,old');
  });

  it('rewrites a table from itself', async () => {
    const { location } = await db.account([
      'SELECT',
      'INSERT',
      'DELETE',
      ...(db.family === 'postgres' ? ['TRUNCATE'] : []),
    ]);
    await copy(scratch.write('in.csv', numberedCsv(3000)), location('t'), { mode: 'truncate' });
    assertCounts(await copy(location('t'), location('t'), { mode: 'truncate', where: 'id > 1' }), 2999);
    assert.deepEqual(await db.query('SELECT count(*), min(id) FROM t'), [['2999', '2']]);
  });

  it('commits loads together, or none of them', async () => {
    await db.exec(
      "CREATE TABLE u (id INTEGER PRIMARY KEY, name VARCHAR(20) NOT NULL CHECK (name <> 'banned'))",
    );
    const { location } = await db.account(LEAST_RIGHTS.truncate);
    const run = (last) =>
      runJob({
        commit: 'together',
        transfers: {
          t: { importer: scratch.write('t.csv', 'id,name\n2,a\n'), exporter: location('t') },
          u: { importer: scratch.write('u.csv', `id,name\n3,${last}\n`), exporter: location('u') },
        },
      });
    await refuses(run('banned'), { code: 'CONSTRAINT' });
    assert.deepEqual([await rows(), await rows('u')], ['1,old', '']);
    await run('b');
    assert.deepEqual([await rows(), await rows('u')], ['2,a', '3,b']);
  });

  it('merges more rows than one statement carries, and the last of a key wins', async () => {
    const load = await loaderWith(LEAST_RIGHTS.merge);
    assertCounts(await load(`${numberedCsv(1200)}2,last\n`, { mode: 'merge' }), 1201);
    assert.deepEqual(await db.query('SELECT count(*), min(name) FROM t'), [['1200', 'last']]);
  });

  it('merges a value of each type as a load with a staging table does', async () => {
    // prettier-ignore
    const values = {
      BOOLEAN: 'true', LONG: '-9223372036854775808', FLOAT: '0.1', DOUBLE: '0.30000000000000004', DECIMAL: '12345678901234567890.000000000001',
      TEXT: '"it\'s \\ ""é😀"" ? $1 "', JSON: '"{""a"": [1.50]}"', UUID: '123e4567-e89b-12d3-a456-426614174000', DATE: '2024-02-29', TIME: '23:59:59.000001',
      DATETIME: '2024-02-29 01:02:03.000004', TIMESTAMPTZ: '2024-02-29T01:02:03.5+09:00', BINARY: '\\x00ff27',
    };
    const names = Object.keys(values).map((type) => `a_${type.toLowerCase()}`);
    const columns = Object.keys(values).map((type, at) => `${names[at]} ${db.types[type]}`);
    for (const table of ['staged', 'spooled'])
      await db.exec(
        `CREATE TABLE ${table} (id INTEGER PRIMARY KEY, ${columns}); INSERT INTO ${table} (id) VALUES (1)`,
      );
    const csv = `id,${names}\n1,${Object.values(values)}\n2,${Object.values(values)}\n3${','.repeat(names.length)}\n`;
    await copy(scratch.write('in.csv', csv), db.superuser('staged'), { mode: 'merge' });
    await (
      await loaderWith(LEAST_RIGHTS.merge)
    )(csv, { mode: 'merge' }, 'spooled');
    const stored = (table) => db.stored(`SELECT ${names} FROM ${table} ORDER BY id`, Object.keys(values));
    assert.deepEqual(await stored('spooled'), await stored('staged'));
  });
});
