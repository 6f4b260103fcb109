import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { refuses } from '../../../support/assertions.js';
import { describeEachDatabase, describeEachPostgres } from '../../../support/databases.js';
import { useScratch } from '../../../support/scratch.js';

describeEachDatabase('a table that generates ids', (db) => {
  const key = db.family === 'sqlite' ? 'INTEGER PRIMARY KEY AUTOINCREMENT' : db.generatedKey;

  for (const mode of ['append', 'truncate', 'merge']) {
    it(`gives out none that its source has used, after mode ${mode}`, async () => {
      await db.exec(`CREATE TABLE s (id ${key}, n INTEGER); CREATE TABLE t (id ${key}, n INTEGER);
        ${[1, 2, 3, 4, 5].map((n) => `INSERT INTO s (n) VALUES (${n})`).join('; ')}; DELETE FROM s WHERE n > 3`);
      await copy(db.location('s'), db.location('t'), { mode });
      await db.exec('INSERT INTO t (n) VALUES (0)');
      const [[id], ...copied] = await db.query('SELECT id FROM t ORDER BY n');
      assert.equal(copied.join(' '), '1 2 3');
      assert.ok(Number(id) >= 6, `the next id is ${id}`);
    });
  }
});

describeEachPostgres('an identity that is always generated', (db) => {
  const scratch = useScratch();
  const merge = (csv, options) =>
    copy(scratch.write('in.csv', csv), db.location('t'), { mode: 'merge', key: ['code'], ...options });
  const rows = async () => (await db.query('SELECT * FROM t ORDER BY id')).join(' ');

  beforeEach(() =>
    db.exec(
      "CREATE TABLE t (id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY, code text UNIQUE, n integer); INSERT INTO t (code, n) VALUES ('a', 0)",
    ),
  );

  it('is merged into on another key', async () => {
    await merge('id,code,n\n1,a,1\n7,b,2\n');
    await merge('id,code\n1,a\n');
    assert.equal(await rows(), '1,a,1 7,b,2');
  });

  it('refuses another id for a stored row, unless the column is left out', async () => {
    const csv = 'id,code,n\n7,b,2\n5,a,1\n';
    await refuses(merge(csv), { code: 'CONSTRAINT', line: 3, column: 'id', message: /columns: / });
    await merge(csv, { columns: ['code', 'n'] });
    assert.deepEqual(await db.query("SELECT id, n FROM t WHERE code = 'a'"), [['1', '1']]);
  });
});
