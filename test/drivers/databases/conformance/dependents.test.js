import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { refuses } from '../../../support/assertions.js';
import { describeQuickOn, WRITE_METHODS } from '../../../support/databases.js';
import { useScratch } from '../../../support/scratch.js';

describeQuickOn(['SQLite', 'PgBouncer', 'MariaDB'], 'what depends on a table', (db) => {
  const scratch = useScratch();
  const load = (csv, out) => copy(scratch.write('in.csv', csv), db.location('t'), { out });
  const column = async (sql) => (await db.query(`${sql} ORDER BY 1`)).join(' ');

  describe('that is truncated', () => {
    const reader = `reader_${process.pid}`;
    const grant = {
      postgres: ['GRANT SELECT ON t TO PUBLIC', "SELECT has_table_privilege('public', 't', 'SELECT')::int"],
      mysql: [
        `CREATE USER IF NOT EXISTS ${reader}; GRANT SELECT ON t TO ${reader}`,
        `SELECT count(*) FROM information_schema.table_privileges WHERE grantee LIKE '_${reader}%' AND table_name = 't'`,
      ],
    }[db.family];

    beforeEach(() =>
      db.exec(
        `CREATE TABLE t (id INTEGER PRIMARY KEY, name VARCHAR(9)); INSERT INTO t VALUES (1, 'old'), (2, 'older');
        CREATE UNIQUE INDEX names ON t (name); CREATE VIEW v AS SELECT name FROM t; CREATE TABLE log (id INTEGER);
        CREATE TABLE child (id INTEGER, FOREIGN KEY (id) REFERENCES t (id) ON DELETE CASCADE); ${grant?.[0] ?? ''};
        ${db.afterInsert('t', 'INSERT INTO log VALUES (NEW.id)')}`.replace('; ;', ';'),
      ),
    );
    if (db.family === 'mysql')
      afterEach(() => db.exec(`DROP USER ${reader}; REVOKE REFERENCES ON *.* FROM ${db.user}`));

    for (const out of [
      { mode: 'truncate' },
      { mode: 'truncate', clear: 'delete' },
      { clearSql: 'TRUNCATE t' },
    ]) {
      it(`survives ${JSON.stringify(out)}, and sees the new rows`, async () => {
        await load('id,name\n1,a\n3,c\n', out);
        assert.deepEqual(
          [await column('SELECT name FROM v'), await column('SELECT id FROM log')],
          ['a c', '1 3'],
        );
        if (grant) assert.equal(await column(grant[1]), '1');
        await refuses(load('id,name\n4,a\n', { mode: 'append' }), { code: 'CONSTRAINT' });
        await db.exec('INSERT INTO child VALUES (3)');
        await assert.rejects(db.exec('INSERT INTO child VALUES (2)'), /foreign key/i);
      });

      it(`loses no child row to ${JSON.stringify(out)}`, async () => {
        await db.exec('INSERT INTO child VALUES (1), (NULL)');
        await refuses(load('id,name\n3,c\n', out), { code: 'UNSAFE', message: /child/ });
        assert.deepEqual(
          [await column('SELECT name FROM v'), await column('SELECT id FROM log')],
          ['old older', ''],
        );
        // An account that cannot see every table must keep all that a hidden one could point at.
        if (db.family === 'mysql') {
          await refuses(load('id,name\n1,a\n', out), { code: 'UNSAFE', message: /REFERENCES/ });
          await load('id,name\n1,old\n', out);
          await db.exec(`GRANT REFERENCES ON *.* TO ${db.user}`);
        }
        const keepingParent = load('id,name\n1,a\n', out);
        await (db.family === 'postgres' ? refuses(keepingParent, { code: 'UNSAFE' }) : keepingParent);
        assert.deepEqual(await db.query('SELECT count(*), max(id) FROM child'), [['2', '1']]);
      });
    }
  });

  const generatedKeys = {
    sqlite: ['INTEGER PRIMARY KEY AUTOINCREMENT'],
    postgres: ['serial PRIMARY KEY', 'bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY'],
    mysql: ['bigint unsigned AUTO_INCREMENT PRIMARY KEY'],
    sqlserver: ['bigint IDENTITY(5, 1) PRIMARY KEY'],
    oracle: [],
  }[db.family];

  for (const key of [db.generatedKey, ...generatedKeys]) {
    it(`gets a fresh id from ${key} after explicit ones${key === db.generatedKey ? '' : ' [long]'} [long]`, async () => {
      await db.exec(`CREATE TABLE t (id ${key}, name VARCHAR(9))`);
      let id = 0;
      for (const mode of ['append', 'merge', 'truncate']) {
        for (const out of Object.values(WRITE_METHODS)) {
          await load(`id,name\n${(id += 100)},given\n`, {
            ...out,
            mode,
            after: "INSERT INTO t (name) VALUES ('after')",
          });
          await db.exec("INSERT INTO t (name) VALUES ('later')");
          assert.equal(await column(`SELECT name FROM t WHERE id >= ${id}`), 'after given later');
        }
      }
      await load('id,name\n0,zero\n', { mode: 'append' });
      assert.equal(await column('SELECT name FROM t WHERE id = 0'), 'zero');
    });
  }
});
