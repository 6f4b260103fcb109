import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { copy } from 'windlass';
import { refuses } from '../../../support/assertions.js';
import { describeQuickOn } from '../../../support/databases.js';
import { useScratch } from '../../../support/scratch.js';

const TABLES = `CREATE TABLE parent (id INTEGER PRIMARY KEY); INSERT INTO parent VALUES (1), (2);
  CREATE TABLE t (id INTEGER PRIMARY KEY, name VARCHAR(20) UNIQUE, head INTEGER, parent INTEGER,
    CONSTRAINT positive CHECK (head > 0), FOREIGN KEY (parent) REFERENCES parent (id));
  INSERT INTO t VALUES (0, 'old', 1, NULL)`;

/** Seeded rows that break every constraint, and repeat the keys of both stored and refused rows. */
function drawRows(count, oneIn) {
  let seed = oneIn;
  const below = (limit) => (seed = (seed * 48_271) % 2_147_483_647) % limit;
  const isBad = () => below(oneIn) === 0;
  return Array.from({ length: count }, (_, at) => [
    isBad() ? below(at + 1) : at + 1,
    isBad() ? `n${below(count)}` : below(9) === 0 ? null : `n${at}`,
    isBad() ? -1 : 1,
    isBad() ? 3 : [1, 2, null][below(3)],
  ]);
}

/** The outcome of inserting each row in turn. */
function inTurn(rows) {
  const stored = [[0, 'old', 1, null]];
  const lines = [];
  rows.forEach((row, at) => {
    const [id, name, head, parent] = row;
    const repeats = stored.some((other) => other[0] === id || (name !== null && other[1] === name));
    if (repeats || head < 0 || parent === 3) lines.push(at + 2);
    else stored.push(row);
  });
  return { lines, stored: stored.toSorted((a, b) => a[0] - b[0]).map(String) };
}

describeQuickOn(['SQLite', 'PgBouncer', 'MariaDB'], 'rows that the server refuses', (db) => {
  const scratch = useScratch();
  const stored = async (table = 't') => (await db.query(`SELECT * FROM ${table} ORDER BY 1`)).map(String);
  const rejected = () =>
    readFileSync(scratch.path('rejects.jsonl'), 'utf8').split('\n').filter(Boolean).map(JSON.parse);

  async function load(header, rows, target = db.location('t'), options = {}) {
    const rejects = scratch.path('rejects.jsonl');
    const source = scratch.write('in.csv', `${header}\n${rows.join('\n')}\n`);
    await copy(source, target, { mode: 'append', rejects, ...options });
    return rejected();
  }

  for (const [count, oneIn] of [
    [2200, 100],
    [200, 5],
  ]) {
    it(`are those that fail when ${count} rows are inserted in turn`, async () => {
      await db.exec(TABLES);
      const rows = drawRows(count, oneIn);
      const rejects = await load('id,name,head,parent', rows);
      assert.deepEqual({ lines: rejects.map(({ line }) => line), stored: await stored() }, inTurn(rows));
      for (const { line, text } of rejects) assert.equal(text, String(rows[line - 2]));
    });
  }

  /** Inserts each row by a statement of its own, then loads them all, and expects the same rows and reasons. */
  async function compareWithInserts(header, rows) {
    const expected = [];
    for (const [at, row] of rows.entries()) {
      const values = row.map((value) => (typeof value === 'string' ? `'${value}'` : String(value)));
      try {
        await db.exec(`INSERT INTO t (${header}) VALUES (${values})`);
      } catch ({ message }) {
        expected.push({ line: at + 2, message });
      }
    }
    const inserted = await stored();
    await db.exec(`DELETE FROM t WHERE id > 0${db.family === 'mysql' ? ' ORDER BY id DESC' : ''}`);
    const rejects = await load(header, rows);
    assert.ok(expected.length > 3);
    assert.deepEqual(await stored(), inserted);
    assert.deepEqual(
      rejects.map(({ line, message }, at) => [line, message.includes(expected[at]?.message) || message]),
      expected.map(({ line }) => [line, true]),
    );
  }

  it('have the reasons that single inserts give', async () => {
    await db.exec(TABLES);
    await compareWithInserts('id,name,head,parent', drawRows(60, 12));
  });

  it('include those that refer to a refused row of their own table', async () => {
    await db.exec(`CREATE TABLE t (id INTEGER PRIMARY KEY, head INTEGER, boss INTEGER,
      CONSTRAINT positive CHECK (head > 0), FOREIGN KEY (boss) REFERENCES t (id))`);
    const rows = drawRows(60, 8).map(([, , head], at) => [at + 1, head, at % 4 === 0 ? null : at]);
    await compareWithInserts('id,head,boss', rows);
  });

  it('stop the load at the first past maxRejects', async () => {
    await db.exec(TABLES);
    const rows = drawRows(60, 12);
    const lines = inTurn(rows).lines.slice(0, 4);
    await refuses(load('id,name,head,parent', rows, undefined, { maxRejects: 3 }), {
      code: 'TOO_MANY_REJECTS',
      line: lines[3],
    });
    assert.deepEqual(
      rejected().map(({ line }) => line),
      lines,
    );
    assert.equal((await stored()).length, 1);
  });

  if (db.account) {
    it('are the same for an account that may only insert', async () => {
      await db.exec(TABLES);
      const rows = drawRows(30, 6);
      const account = await db.account(['INSERT']);
      if (db.family === 'postgres')
        await db.exec(`GRANT TEMPORARY ON DATABASE ${db.database} TO ${account.user}`);
      const rejects = await load('id,name,head,parent', rows, account.location('t'));
      assert.deepEqual({ lines: rejects.map(({ line }) => line), stored: await stored() }, inTurn(rows));
      if (db.family === 'postgres')
        await db.exec(`REVOKE TEMPORARY ON DATABASE ${db.database} FROM ${account.user}`);
    });

    it('are the same, with the same reasons, for an account without temporary tables', async () => {
      await db.exec(TABLES);
      const rows = drawRows(30, 6);
      const rejects = await load('id,name,head,parent', rows);
      await db.exec('DELETE FROM t WHERE id > 0');
      const account = await db.account(['SELECT', 'INSERT']);
      assert.deepEqual(await load('id,name,head,parent', rows, account.location('t')), rejects);
      assert.deepEqual(await stored(), inTurn(rows).stored);
    });
  }

  it('leave nothing of what their triggers did', async () => {
    await db.exec(`${TABLES}; CREATE TABLE log (id INTEGER)`);
    await db.exec(db.afterInsert('t', 'INSERT INTO log VALUES (NEW.id)'));
    const rows = drawRows(30, 6);
    await load('id,name,head,parent', rows);
    const ids = inTurn(rows).stored.map((row) => row.split(',')[0]);
    assert.deepEqual(await stored('log'), ids.slice(1));
  });

  it('are found where a constraint needs a column that is left to its default', async () => {
    await db.exec('CREATE TABLE t (id INTEGER, most INTEGER DEFAULT 90, CHECK (id <= most))');
    const ids = Array.from({ length: 100 }, (_, at) => (at * 37) % 100);
    const rejects = await load('id', ids);
    assert.deepEqual(
      rejects.map(({ text }) => Number(text)),
      ids.filter((id) => id > 90),
    );
    assert.equal((await stored()).length, 91);
  });

  if (db.family !== 'mysql') {
    it('leave a deferred key to the commit', async () => {
      await db.exec(
        `CREATE TABLE t (id INTEGER PRIMARY KEY, boss INTEGER REFERENCES t (id) DEFERRABLE INITIALLY DEFERRED)`,
      );
      await refuses(load('id,boss', ['1,9', '1,1']), { code: 'CONSTRAINT' });
      assert.deepEqual(
        (await load('id,boss', ['1,2', '1,1', '2,1'])).map(({ line }) => line),
        [3],
      );
      assert.deepEqual(await stored(), ['1,2', '2,1']);
    });
  }

  if (db.family === 'postgres') {
    it('are found in the partitions of a table, and outside them', async () => {
      await db.exec(`CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT, head INTEGER, parent INTEGER) PARTITION BY RANGE (id);
        CREATE TABLE low PARTITION OF t (CHECK (head > 0)) FOR VALUES FROM (1) TO (30);
        CREATE TABLE high PARTITION OF t (UNIQUE (name)) FOR VALUES FROM (33) TO (99)`);
      await compareWithInserts('id,name,head,parent', drawRows(60, 8));
    });

    for (const [kind, clause] of Object.entries({
      'a unique key': 'UNIQUE (name)',
      'a key whose NULLs collide': 'UNIQUE NULLS NOT DISTINCT (name)',
      'an exclusion constraint': 'EXCLUDE (name WITH =)',
    })) {
      it(`are not blamed for a later row under ${kind}`, async () => {
        await db.exec(`CREATE TABLE parent (id INTEGER PRIMARY KEY); INSERT INTO parent VALUES (1);
          CREATE TABLE t (id INTEGER, name TEXT, parent INTEGER REFERENCES parent, ${clause})`);
        const name = kind.includes('NULL') ? null : 'same';
        const rows = [
          [1, name, 3],
          [2, name, 1],
          [3, 'c', 3],
          [4, 'd', 3],
          [5, 'e', 3],
        ];
        await compareWithInserts('id,name,parent', rows);
      });
    }

    it('leave the others in their order where every one is predicted', async () => {
      await db.exec('CREATE TABLE t (id INTEGER PRIMARY KEY, head INTEGER CHECK (head > 0), turn SERIAL)');
      const rejects = await load('id,head', ['5,1', '4,0', '5,2', '3,1', '3,0', '1,1']);
      assert.deepEqual(
        rejects.map(({ line, message }) => `${line} ${/check|unique/.exec(message)[0]}`),
        ['3 check', '4 unique', '6 check'],
      );
      assert.equal(String(await db.query('SELECT id FROM t ORDER BY turn')), '5,3,1');
    });

    it('keep their order where some fail a type and others a constraint', async () => {
      await db.exec('CREATE TABLE t (id INTEGER PRIMARY KEY, host inet)');
      const rejects = await load('id,host', ['1,::1', '1,::2', '2,none', '2,::3', '2,::4']);
      assert.deepEqual(
        rejects.map(({ line, code }) => `${line} ${code}`),
        ['3 CONSTRAINT', '4 BAD_VALUE', '6 CONSTRAINT'],
      );
      assert.deepEqual(await stored(), ['1,::1', '2,::3']);
    });
  }

  if (db.family === 'sqlite') {
    it('are undone when a trigger ends their statement with FAIL', async () => {
      await db.exec(`CREATE TABLE t (id INTEGER);
        CREATE TRIGGER odd AFTER INSERT ON t WHEN NEW.id % 5 = 0 BEGIN SELECT RAISE(FAIL, 'no'); END`);
      assert.equal((await load('id', [1, 2, 3, 4, 5, 6, 7, 8, 9, 10])).length, 2);
      assert.equal(String(await stored()), '1,2,3,4,6,7,8,9');
    });
  }
});
