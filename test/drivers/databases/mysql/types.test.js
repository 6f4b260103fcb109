import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { refuses } from '../../../support/assertions.js';
import { describeEachMysql } from '../../../support/databases.js';
import { readAll, times } from '../../../support/records.js';
import { useScratch } from '../../../support/scratch.js';

describeEachMysql('types', (db) => {
  const scratch = useScratch();
  const load = (csv, out) => copy(scratch.write('in.csv', csv), db.location('t'), { out });
  const rows = async (sql) => (await db.query(sql)).join(' ');

  async function exported(table, options) {
    await copy(db.location(table), scratch.path('out.csv'), options);
    return scratch.read('out.csv');
  }

  describe('a tinyint(1)', () => {
    const csv = 'id,flag,s\n1,true,1\n2,false,2\n3,,4\n4,true,-1\n';
    beforeEach(() =>
      db.exec(`CREATE TABLE t (id INT PRIMARY KEY, flag BOOLEAN, s TINYINT(1));
        INSERT INTO t VALUES (1, 1, 1), (2, 0, 2), (3, NULL, 4), (4, 1, -1)`),
    );

    it('is a number if it holds other than 0 and 1, and else a boolean', async () => {
      assert.equal(await exported('t'), csv);
      assert.equal(await exported(undefined, { query: 'SELECT * FROM t ORDER BY id -- all' }), csv);
      assert.equal(await exported('t', { rejects: scratch.path('rejects.jsonl') }), csv);
      assert.deepEqual((await readAll(db.location('t')))[1], { id: 2, flag: false, s: 2 });
    });

    it('[long] has one type in every split', async () => {
      assert.equal(await exported('t', { parallel: 2, splitBytes: 1, snapshot: false }), csv);
    });

    it('takes numbers and words, and keeps them in a created table [long]', async () => {
      await load(csv, { mode: 'truncate' });
      await copy(db.location('t'), db.location('u'));
      await copy(db.location('t'), db.location('v'), { out: { types: { s: 'smallint' } } });
      for (const table of ['t', 'u', 'v'])
        assert.equal(await rows(`SELECT flag, s FROM ${table}`), '1,1 0,2 ,4 1,-1');
    });
  });

  it('converts bits to and from numbers by value', async () => {
    await db.exec(
      `CREATE TABLE t (v BIT(8)); INSERT INTO t VALUES (5), (255); CREATE TABLE n (v INT); CREATE TABLE u LIKE t`,
    );
    await copy(db.location('t'), db.location('n'));
    await copy(db.location('n'), db.location('u'));
    assert.deepEqual([await rows('SELECT v FROM n'), await rows('SELECT v + 0 FROM u')], ['5 255', '5 255']);
  });

  it('converts binary(16) to and from a UUID', async () => {
    const uuid = '00112233-4455-6677-8899-aabbccddeeff';
    await db.exec(`CREATE TABLE t (v BINARY(16)); INSERT INTO t VALUES (unhex(replace('${uuid}', '-', '')));
      CREATE TABLE u (v ${db.isMariaDb ? 'UUID' : db.types.UUID}); CREATE TABLE back LIKE t`);
    await copy(db.location('t'), db.location('u'));
    await copy(db.location('u'), db.location('back'));
    assert.equal(await rows('SELECT u.v, t.v = back.v FROM t, u, back'), `${uuid},1`);
  });

  it('leaves room for more places in a guessed decimal, and reads no spare zeros', async () => {
    await load('v\n4.5\n100.0\n');
    await load('v\n2.25\n0.123456789012\n', { mode: 'append' });
    assert.equal(await exported('t'), 'v\n4.5\n100.0\n2.25\n0.123456789012\n');
  });

  for (const [title, width, cell] of [
    ['short text', 200, (row, column) => `value_${row}_${column}`],
    ['text that is not ASCII', 250, (row, column) => `é${(row + column) % 7}`],
    ['decimals', 300, (row, column) => `${column}.${row + 1}`],
    ['letters', 600, (row) => 'abcd'[row]],
  ]) {
    it(`creates a table for ${width} columns of ${title}`, async () => {
      const lines = [
        times(width, (at) => `c${at}`),
        ...times(3, (row) => times(width, (at) => cell(row, at))),
      ];
      await load(`${lines.join('\n')}\n`);
      assert.equal(await exported('t'), `${lines.join('\n')}\n`);
    });
  }

  it('[long] guesses a short column again if a late value does not fit', async () => {
    const line = (cell) => `${times(200, () => cell).join()}\n`;
    const csv = `${times(200, (at) => `c${at}`).join()}\n${line('a').repeat(12_000)}${line('é')}`;
    await load(csv);
    assert.equal(await exported('t'), csv);
  });

  for (const local_infile of ['ON', 'OFF']) {
    it(`tells the emoji of an enum and a set apart, with local_infile ${local_infile} [long]`, async () => {
      await db.setGlobals({ local_infile });
      // This collation takes all emoji for the same.
      await db.exec(`SET @mode = @@sql_mode, sql_mode = '';
        CREATE TABLE t (id INT PRIMARY KEY, e ENUM('😀', '😢', 'what?'), s SET('a', '😀', '😢')) COLLATE utf8mb4_general_ci;
        SET sql_mode = @mode`);
      const csv = 'id,e,s\n1,😢,"a,😢"\n2,😀,""\n3,what?,😀\n4,,\n';
      await refuses(load('id,e\n1,😎\n'), { code: 'BAD_VALUE', message: /is not one of "😀", "😢"/ });
      await load(csv);
      assert.equal(await rows('SELECT e + 0, s + 0 FROM t'), '2,5 1,0 3,2 ,');
      await copy(db.location('t'), db.location('u'));
      assert.match(await rows("SHOW COLUMNS FROM u LIKE 'e'"), /enum/);
      for (const account of [db, await db.account(['SELECT', 'INSERT', 'UPDATE'])]) {
        await db.exec("UPDATE t SET e = 'what?', s = ''; DELETE FROM t WHERE id = 2");
        await copy(db.location('u'), account.location('t'), { out: { mode: 'merge' } });
        assert.equal(await exported('t'), csv);
      }
    });
  }
});

describeEachMysql('types', (from) => {
  describeEachMysql('at the other end', (to) => {
    if (from.isMariaDb === to.isMariaDb) return;

    it('keeps enums, sets and collations', async () => {
      const [sensitive, blind] = from.isMariaDb
        ? ['utf8mb4_nopad_bin', 'utf8mb4_general_nopad_ci']
        : ['utf8mb4_0900_as_cs', 'utf8mb4_0900_ai_ci'];
      await from.exec(`CREATE TABLE t (e ENUM('b', 'a'), s SET('x', 'y'), mood ENUM('😀', '😢') COLLATE utf8mb4_unicode_520_ci, bin VARCHAR(9) COLLATE utf8mb4_bin,
          own VARCHAR(9) COLLATE ${sensitive}, blind TEXT COLLATE ${blind}) CHARSET utf8mb4;
        INSERT INTO t VALUES ('a', 'x,y', 2, 'Ab', 'Ab', 'Ab')`);
      await copy(from.location('t'), to.location('t'));
      assert.deepEqual(
        (await to.columns('t')).map(([, type]) => type.split(' ')[0]),
        ["enum('b','a')", "set('x','y')", "enum('?','?')", 'varchar(9)', 'varchar(9)', 'text'],
      );
      assert.deepEqual(await to.query("SELECT e, s, mood, bin = 'ab', own = 'ab', blind = 'ab' FROM t"), [
        ['a', 'x,y', '😢', '0', '0', '1'],
      ]);
    });
  });
});
