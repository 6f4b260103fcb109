import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { refuses } from '../../../support/assertions.js';
import { describeEachPostgres } from '../../../support/databases.js';
import { readAll } from '../../../support/records.js';
import { useScratch } from '../../../support/scratch.js';

const ALL = '1,mine 2,theirs 3,theirs';

describeEachPostgres('a table under row-level security', (db) => {
  const scratch = useScratch();
  const load = (csv, out, table = 't') => copy(scratch.write('in.csv', csv), db.location(table), { out });
  const rows = async (table = 't') => (await db.query(`SELECT * FROM ${table} ORDER BY 1`)).join(' ');

  beforeEach(() =>
    db.exec(`CREATE TABLE t (id integer PRIMARY KEY, tenant text); INSERT INTO t VALUES (1, 'mine'), (2, 'theirs'), (3, 'theirs');
      ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON t USING (tenant LIKE 'mine%')`),
  );

  it('is read only if the policy is accepted', async () => {
    const refusal = { code: 'UNSAFE', message: /source option rowSecurity: true/ };
    await refuses(readAll(db.location('t')), refusal);
    await refuses(readAll(db.location(), { query: 'SELECT * FROM t' }), refusal);
    assert.deepEqual(await readAll(db.location('t'), { rowSecurity: true }), [{ id: 1, tenant: 'mine' }]);
    assert.equal((await readAll(db.superuser('t'))).length, 3);
  });

  it('needs a mode as the target of a pattern, even if it shows no row', async () => {
    const source = `sqlite:${scratch.path('in.db')}`;
    await copy(scratch.write('in.csv', 'id,tenant\n4,mine\n'), `${source}#t`);
    await db.exec('DELETE FROM t WHERE id = 1');
    await refuses(copy(`${source}#*`, db.location()), { code: 'MODE_REQUIRED' });
    assert.equal(await rows(), '2,theirs 3,theirs');
  });

  it('loses only its visible rows to truncate, and only if the policy is accepted [long]', async () => {
    for (const out of [
      { mode: 'truncate' },
      { mode: 'truncate', clear: 'delete' },
      { clearSql: 'TRUNCATE t' },
    ]) {
      await db.exec("DELETE FROM t WHERE id = 4; INSERT INTO t VALUES (1, 'mine') ON CONFLICT DO NOTHING");
      await refuses(load('id,tenant\n4,mine\n', out), {
        code: 'UNSAFE',
        message: /target option rowSecurity: true/,
      });
      assert.equal(await rows(), ALL);
      await load('id,tenant\n4,mine\n', { ...out, rowSecurity: true });
      assert.equal(await rows(), '2,theirs 3,theirs 4,mine');
    }
  });

  it('is not taken for empty', async () => {
    await db.exec('DELETE FROM t WHERE id = 1');
    await refuses(load('id,tenant\n4,mine\n', {}), { code: 'MODE_REQUIRED', message: /row-level security/ });
  });

  it('takes the loads that no hidden row can make wrong', async () => {
    await load('id,tenant\n4,mine\n', { mode: 'append' });
    await load('id,tenant\n4,mine too\n5,mine\n', { mode: 'merge' });
    await load('id\n1\n', { mode: 'delete' });
    assert.equal(await rows(), '2,theirs 3,theirs 4,mine too 5,mine');
  });

  it('refuses those that a hidden row could', async () => {
    await refuses(load('id,tenant\n2,mine\n', { mode: 'merge' }), { code: 'CONSTRAINT' });
    await refuses(load('id,tenant\n4,mine\n', { mode: 'merge', key: ['tenant'] }), { code: 'UNSAFE' });
    await refuses(load('id\n1\n2\n', { mode: 'delete' }), { code: 'UNSAFE' });
    assert.equal(await rows(), ALL);
  });

  it('loses no hidden row when its parent is emptied', async () => {
    await db.exec(`CREATE TABLE parent (id integer PRIMARY KEY); INSERT INTO parent VALUES (2), (3); DELETE FROM t WHERE id = 1;
      ALTER TABLE t ADD FOREIGN KEY (id) REFERENCES parent ON DELETE CASCADE`);
    await refuses(load('id\n9\n', { mode: 'truncate' }, 'parent'), { code: 'UNSAFE' });
    assert.deepEqual([await rows('parent'), await rows()], ['2 3', '2,theirs 3,theirs']);
  });
});
