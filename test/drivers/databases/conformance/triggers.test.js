import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { assertWarnings, refuses } from '../../../support/assertions.js';
import { describeEachDatabase } from '../../../support/databases.js';
import { useScratch } from '../../../support/scratch.js';

describeEachDatabase('a table with a trigger', (db) => {
  const scratch = useScratch();
  const load = (csv, out, target = db.location('t')) => copy(scratch.write('in.csv', csv), target, { out });
  const ids = async (table) => (await db.query(`SELECT id FROM ${table} ORDER BY id`)).join(' ');

  beforeEach(() =>
    db.exec(`CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER CHECK (n > 0)); CREATE TABLE log (id INTEGER); INSERT INTO t VALUES (1, 1);
      ${db.afterInsert('t', 'INSERT INTO log VALUES (NEW.id)')}`),
  );

  it('has it named in the summary if it ran', async () => {
    // MySQL lists a table's triggers only to an account with this right.
    const { location } =
      db.family === 'mysql' ? await db.account(['SELECT, INSERT, UPDATE, DELETE, TRIGGER']) : db;
    assertWarnings(await load('id,n\n1,2\n', { mode: 'merge' }, location('t')));
    assertWarnings(await load('id,n\n2,2\n', { mode: 'merge' }, location('t')), /triggers of .* ran.*"note"/);
    assertWarnings(await load('id,n\n3,3\n', { mode: 'append' }, location('t')), /"note"/);
    assertWarnings(await load('id\n3\n', { mode: 'delete' }, location('t')));
    assert.equal(await ids('log'), '2 3');
  });

  if (db.family === 'mysql') {
    it('refuses triggers=false, which the server cannot follow', async () => {
      await refuses(load('id,n\n2,2\n', { mode: 'append', triggers: false }), {
        code: 'UNSAFE',
        message: /triggers: false/,
      });
      assert.deepEqual([await ids('t'), await ids('log')], ['1', '']);
    });
  } else {
    it('is loaded without it with triggers=false, and has it afterwards, also after a failure', async () => {
      if (db.family === 'postgres') await db.exec(`ALTER TABLE t OWNER TO ${db.user}`);
      await refuses(load('id,n\n2,0\n', { mode: 'append', triggers: false }), { code: 'CONSTRAINT' });
      for (const [id, mode] of ['truncate', 'append', 'merge'].entries())
        assertWarnings(await load(`id,n\n${id},1\n`, { mode, triggers: false }));
      await db.exec('INSERT INTO t VALUES (9, 9)');
      assert.deepEqual([await ids('t'), await ids('log')], ['0 1 2 9', '9']);
    });
  }
});
