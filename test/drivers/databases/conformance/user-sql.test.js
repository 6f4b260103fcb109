import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { refuses } from '../../../support/assertions.js';
import { describeQuickOn } from '../../../support/databases.js';
import { useScratch } from '../../../support/scratch.js';

const COUNT = "INSERT INTO log SELECT count(*), 'rows' FROM t";

describeQuickOn(['SQLite', 'PgBouncer', 'MariaDB'], "a user's SQL", (db) => {
  const scratch = useScratch();
  const load = (out, csv = 'id\n3\n', options = {}) =>
    copy(scratch.write('in.csv', csv), db.location('t'), { ...options, out });
  const contents = async () => [
    (await db.query('SELECT id FROM t ORDER BY id')).join(' '),
    (await db.query('SELECT * FROM log ORDER BY n')).join(' '),
  ];
  const OLD = ['1 2', '0,old'];

  beforeEach(() =>
    db.exec(`CREATE TABLE t (id INTEGER PRIMARY KEY); CREATE TABLE log (n INTEGER, note VARCHAR(20));
      INSERT INTO t VALUES (1), (2); INSERT INTO log VALUES (0, 'old')`),
  );

  const ownQuoting = {
    sqlite: ["INSERT INTO log SELECT 1 AS [a;'], 'b\\' AS `;`; DELETE FROM log WHERE n = 0", '1,b\\'],
    postgres: ["INSERT INTO log VALUES (1, $x$;$$'$x$ || E'\\';'); DELETE FROM log WHERE n = 0", "1,;$$'';"],
    mysql: [`INSERT INTO log VALUES (1--0, "\\";") # it's;\n; DELETE FROM log WHERE n = 0`, '1,";'],
    oracle: ["INSERT INTO log VALUES (1, q'[it's;]'); DELETE FROM log WHERE n = 0", "1,it's;"],
    sqlserver: ["INSERT INTO log SELECT 1 AS [a]];'], N';'; DELETE FROM log WHERE n = 0", '1,;'],
  }[db.family];

  // prettier-ignore
  for (const [title, out, ...expected] of [
    ['clears the table', { clearSql: 'DELETE FROM t WHERE id = 1' }, '2 3', '0,old'],
    ['clears the table when the mode is undefined', { mode: undefined, clearSql: 'DELETE FROM t;' }, '3', '0,old'],
    ['truncates the table', { clearSql: `truncate table ${db.quote('t')};` }, '3', '0,old'],
    ['truncates another table', { mode: 'append', before: 'TRUNCATE log' }, '1 2 3', ''],
    ['runs before the clearing and after the rows', { mode: 'truncate', before: COUNT, after: COUNT }, '3', '0,old 1,rows 2,rows'],
    ['runs around a merge', { mode: 'merge', before: COUNT, after: COUNT }, '1 2 3', '0,old 2,rows 3,rows'],
    ['has semicolons in strings and comments', { mode: 'append', after: "-- one; it's\nDELETE FROM log;; /* ; commit */ INSERT INTO log VALUES (1, 'a;''b -- c'); -- end;" }, '1 2 3', "1,a;'b -- c"],
    ["has the database's own quoting", { mode: 'append', after: ownQuoting[0] }, '1 2 3', ownQuoting[1]],
    ['has a query and a CASE', { mode: 'append', before: 'SELECT * FROM t; UPDATE log SET n = CASE WHEN n = 0 THEN 5 END; UPDATE log SET n = n + 1' }, '1 2 3', '6,old'],
  ]) {
    it(`${title}, in the load's transaction`, async () => {
      await refuses(load({ ...out, after: `${out.after ?? ''}\n; DELETE FROM missing` }), { code: 'DATABASE', message: /missing/ });
      assert.deepEqual(await contents(), OLD);
      await load(out);
      assert.deepEqual(await contents(), expected);
    });
  }

  it('is rolled back with a bad row', async () => {
    const out = { before: 'TRUNCATE log', clearSql: 'TRUNCATE t; DELETE FROM log' };
    await refuses(load(out, 'id\n3\n3\n'), { code: 'CONSTRAINT', line: 3 });
    assert.deepEqual(await contents(), OLD);
  });

  it('may define a trigger, whose body has statements of its own', async () => {
    const trigger = db.afterInsert(
      't',
      "INSERT INTO log VALUES (CASE WHEN NEW.id > 0 THEN NEW.id END, 'new')",
    );
    const out = { mode: 'append', before: `${trigger}; DELETE FROM log`, atomic: db.family !== 'mysql' };
    // With a binary log, MySQL lets only a superuser create a trigger.
    await copy(scratch.write('in.csv', 'id\n3\n'), (db.superuser ?? db.location)('t'), { out });
    assert.deepEqual(await contents(), ['1 2 3', '3,new']);
  });

  it('may not end the transaction or change how values are read [long]', async () => {
    // prettier-ignore
    for (const sql of ['COMMIT', 'DELETE FROM log; /* then */ commit', 'BEGIN', 'START TRANSACTION', 'END', 'ROLLBACK',
      'SAVEPOINT windlass', 'SET autocommit = 1', "SET @@session.sql_mode = 'NO_BACKSLASH_ESCAPES'", '/*!40101 SET NAMES latin1 */',
      "SET client_encoding = 'LATIN1'"]) {
      for (const option of ['before', 'clearSql', 'after'])
        await refuses(load({ mode: 'truncate', atomic: false, [option]: sql }), { code: 'USAGE', message: /cannot be run/ });
    }
    assert.deepEqual(await contents(), OLD);
  });

  it('clears only in truncate mode, and for no rows only with allowEmpty', async () => {
    await refuses(load({ mode: 'append', clearSql: 'DELETE FROM t' }), { code: 'USAGE' });
    await refuses(load({ clearSql: 'DELETE FROM t' }, 'id\n'), { code: 'EMPTY_SOURCE' });
    assert.deepEqual(await contents(), OLD);
  });

  it('does not truncate a parent whose child has rows', async () => {
    await db.exec(`CREATE TABLE child (id INTEGER, FOREIGN KEY (id) REFERENCES t (id) ON DELETE CASCADE);
      INSERT INTO child VALUES (1)`);
    await refuses(load({ mode: 'append', before: 'TRUNCATE t' }), { message: /foreign key/ });
    assert.deepEqual([await contents(), await db.query('SELECT id FROM child')], [OLD, [['1']]]);
  });

  it('truncates a table whose rows point at each other', async () => {
    await db.exec(`CREATE TABLE tree (id INTEGER PRIMARY KEY, up INTEGER, FOREIGN KEY (up) REFERENCES tree (id));
      INSERT INTO tree VALUES (1, NULL), (2, 1)`);
    await load({ mode: 'append', before: 'TRUNCATE tree' });
    assert.deepEqual(await db.query('SELECT * FROM tree'), []);
  });

  it('is shown in order by a dry run, and not run', async () => {
    const out = { before: 'DELETE FROM log', clearSql: 'DELETE FROM t WHERE id = 1', after: COUNT };
    const { statements } = await load(out, undefined, { dryRun: true });
    const own = Object.values(out);
    assert.deepEqual(
      statements.filter((sql) => own.includes(sql)),
      own,
    );
    assert.deepEqual(await contents(), OLD);
  });
});
