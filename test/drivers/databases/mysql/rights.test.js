import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { assertCounts, assertWarnings, refuses } from '../../../support/assertions.js';
import { describeEachMysql } from '../../../support/databases.js';
import { readAll, writeAll } from '../../../support/records.js';
import { EVERY_TYPE, EXTREMES } from '../../../support/samples.js';
import { useScratch } from '../../../support/scratch.js';

describeEachMysql('rights', (db) => {
  const scratch = useScratch();
  const load = (account, csv, mode, options) =>
    copy(scratch.write('in.csv', csv), account.location('t'), { ...options, out: { mode, ...options?.out } });
  const rows = async (table = 't') => (await db.query(`SELECT * FROM ${table} ORDER BY 1`)).join(' ');

  /** An account with rights on single tables, to which the catalog shows no others. */
  async function accountOn(grants) {
    const account = await db.account(['USAGE']);
    for (const [table, rights] of Object.entries(grants))
      await db.exec(`GRANT ${rights} ON ${table} TO ${account.user}`);
    return account;
  }

  beforeEach(() =>
    db.exec(`CREATE TABLE t (id INT PRIMARY KEY, code VARCHAR(3) CHARACTER SET latin1 UNIQUE);
      INSERT INTO t VALUES (1, 'a'), (2, 'b')`),
  );

  it('reads with SELECT', async () => {
    assert.equal((await readAll((await accountOn({ t: 'SELECT' })).location('t'))).length, 2);
  });

  for (const local_infile of ['ON', 'OFF']) {
    for (const [mode, rights, expected] of [
      ['append', 'INSERT', '1,a 2,b 3,c'],
      ['truncate', 'INSERT, DELETE', '3,c'],
      ['merge', 'SELECT, INSERT, UPDATE', '1,a 2,b 3,c'],
    ]) {
      it(`does ${mode} with ${rights}, and loses no warning, with local_infile ${local_infile}`, async () => {
        await db.setGlobals({ local_infile });
        const account = await accountOn({ t: rights });
        await refuses(load(account, 'id,code\n3,c\n4,表\n', mode), { code: 'BAD_VALUE', line: 3 });
        assert.equal(await rows(), '1,a 2,b');
        assertCounts(await load(account, 'id,code\n3,c\n', mode), 1);
        assert.equal(await rows(), expected);
      });
    }
  }

  it('fails on a warning where the server keeps none', async () => {
    await db.setGlobals({ local_infile: 'ON', max_error_count: 0 });
    await refuses(load(db, 'id,code\n3,表\n', 'append'), { message: /max_error_count|Incorrect string/ });
    assert.equal(await rows(), '1,a 2,b');
  });

  it('deletes with SELECT and DELETE, and takes no other character for a question mark', async () => {
    await db.exec("INSERT INTO t VALUES (3, '?')");
    const account = await accountOn({ t: 'SELECT, DELETE' });
    await refuses(load(account, 'code\n表\n', 'delete', { out: { key: ['code'] } }), { code: 'BAD_VALUE' });
    await load(account, 'code\na\n', 'delete', { out: { key: ['code'] } });
    assert.equal(await rows(), '2,b 3,?');
  });

  it('merges every type without a temporary table', async () => {
    const records = EXTREMES.map((record, id) => ({ ...record, a_float: 0.1, a_double: 0.1, id }));
    const model = { columns: [...EVERY_TYPE.columns, { name: 'id', type: 'INT' }], key: ['id'] };
    await writeAll(db.location('u'), [{ id: 0 }, { id: 1 }], { model });
    const account = await accountOn({ u: 'SELECT, INSERT, UPDATE' });
    await writeAll(account.location('u'), records, { model, mode: 'merge' });
    assert.deepEqual(await readAll(db.location('u')), records);
  });

  describe('a child table that the account cannot see', () => {
    const child = (rule, column = 'id', values = '(1)') =>
      db.exec(`CREATE TABLE hidden AS SELECT ${column} FROM t LIMIT 0; INSERT INTO hidden VALUES ${values};
        ALTER TABLE hidden MODIFY ${column} ${column === 'id' ? 'INT' : 'VARCHAR(3) CHARACTER SET latin1'} NULL,
          ADD FOREIGN KEY (${column}) REFERENCES t (${column}) ON DELETE ${rule}`);
    const seenChild = () =>
      db.exec(`CREATE TABLE seen (id INT, FOREIGN KEY (id) REFERENCES t (id) ON DELETE CASCADE);
        INSERT INTO seen VALUES (2)`);
    const refusal = { code: 'UNSAFE', message: /REFERENCES ON \*\.\*/ };

    for (const rule of ['RESTRICT', 'CASCADE', 'SET NULL']) {
      it(`keeps its rows and their parents, with ON DELETE ${rule}`, async () => {
        await child(rule);
        const account = await accountOn({ t: 'INSERT, DELETE' });
        await refuses(load(account, 'id,code\n3,c\n', 'truncate'), refusal);
        assert.deepEqual([await rows(), await rows('hidden')], ['1,a 2,b', '1']);
      });
    }

    for (const [what, sql] of [
      [
        'a key of the table to itself',
        'ALTER TABLE t ADD boss INT, ADD FOREIGN KEY (boss) REFERENCES t (id)',
      ],
      [
        'a visible cascading key',
        'CREATE TABLE seen (id INT, FOREIGN KEY (id) REFERENCES t (id) ON DELETE CASCADE)',
      ],
    ]) {
      it(`is not cascaded to beside ${what}`, async () => {
        await db.exec(sql);
        const account = await accountOn({
          t: 'SELECT, INSERT, DELETE',
          ...(sql.includes('seen') && { seen: 'SELECT' }),
        });
        await load(account, 'id,code\n1,a\n', 'truncate');
        await child('CASCADE');
        await refuses(load(account, 'id,code\n1,a\n', 'truncate'), refusal);
        assert.equal(await rows('hidden'), '1');
      });
    }

    it('is no obstacle if it points at nothing', async () => {
      await child('RESTRICT');
      await db.exec('DELETE FROM hidden');
      await load(await accountOn({ t: 'INSERT, DELETE' }), 'id,code\n3,c\n', 'truncate');
      assert.equal(await rows(), '3,c');
    });

    it('is not taken to exist for the sake of a delete trigger', async () => {
      await db.exec(`CREATE TABLE counts (n INT); INSERT INTO counts VALUES (0);
        CREATE TRIGGER counting AFTER DELETE ON t FOR EACH ROW UPDATE counts SET n = n + 1`);
      await load(await accountOn({ t: 'INSERT, DELETE' }), 'id,code\n3,c\n', 'truncate');
      assert.deepEqual([await rows(), await rows('counts')], ['3,c', '2']);
    });

    it('is checked beside a child that the account can see [long]', async () => {
      await seenChild();
      await child('RESTRICT', 'code', "('b')");
      const account = await accountOn({ t: 'SELECT, INSERT, DELETE', seen: 'SELECT' });
      await refuses(load(account, 'id,code\n2,x\n', 'truncate'), refusal);
      await refuses(load(account, 'id,code\n3,b\n', 'truncate'), { code: 'UNSAFE', message: /seen/ });
      await load(account, 'id,code\n2,b\n3,c\n', 'truncate');
      assert.deepEqual([await rows(), await rows('seen'), await rows('hidden')], ['2,b 3,c', '2', 'b']);
      await db.exec("INSERT INTO hidden VALUES ('c')");
      await refuses(load(account, 'id,code\n2,b\n', 'truncate'), refusal);
    });

    it('is seen once the account has the rights that the refusal names', async () => {
      await child('CASCADE');
      const account = await accountOn({ t: 'SELECT, INSERT, DELETE', '*.*': 'REFERENCES', hidden: 'SELECT' });
      await load(account, 'id,code\n1,z\n', 'truncate');
      assert.deepEqual([await rows(), await rows('hidden')], ['1,z', '1']);
    });
  });

  describe('a trigger that the account cannot read', () => {
    for (const [engine, event] of [
      ['MyISAM', 'INSERT'],
      ['MyISAM', 'DELETE'],
      ['InnoDB', 'INSERT'],
    ]) {
      it(`is found out if it writes without transactions: ${engine}, on ${event}`, async () => {
        await db.exec(`CREATE TABLE log (n INT) ENGINE=${engine}; CREATE PROCEDURE note() INSERT INTO log VALUES (1);
          CREATE TRIGGER noting AFTER ${event} ON t FOR EACH ROW CALL note()`);
        const loading = load(await accountOn({ t: 'INSERT, DELETE' }), 'id,code\n3,c\n', 'truncate');
        await (engine === 'InnoDB'
          ? loading
          : refuses(loading, { code: 'UNSAFE', message: /MyISAM.*atomic: false/ }));
        assert.deepEqual(
          [await rows(), await rows('log')],
          engine === 'InnoDB' ? ['3,c', '1'] : ['1,a 2,b', ''],
        );
      });
    }
  });

  for (const [title, column, rights] of [
    ['a row of defaults', 'v INT NOT NULL', 'INSERT'],
    ['a loaded row', 'v INT NOT NULL CHECK (v > 0)', 'INSERT, UPDATE'],
  ]) {
    it(`moves the next id up to the source's by ${title}`, async () => {
      await db.exec(`CREATE TABLE a (id INT AUTO_INCREMENT PRIMARY KEY, ${column}); CREATE TABLE b LIKE a;
        INSERT INTO a (v) VALUES (1), (2), (3), (4), (5); DELETE FROM a WHERE id > 3`);
      const account = await accountOn({ a: 'SELECT', b: rights });
      assertWarnings(await copy(account.location('a'), account.location('b'), { out: { mode: 'append' } }));
      await db.exec('INSERT INTO b (v) VALUES (9)');
      assert.equal(await rows('b'), '1,1 2,2 3,3 6,9');
    });
  }
});
