import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { assertWarnings, refuses } from '../../support/assertions.js';
import { describeQuickOn, WRITE_METHODS } from '../../support/databases.js';
import { numberedCsv, writeAll } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';

/** Each record, with the code, column and message of its reject. Servers differ in which columns they name. */
// prettier-ignore
const RECORDS = [
  ['1,"two\nlines",1,1'],
  ['2,short', 'BAD_RECORD', null, /2.*4|4.*2/],
  ['3,c,"many",1', 'BAD_VALUE', 'n', /"many" is not an integer/],
  ['4,d,4,'],
  ['5,d,+5,1', 'CONSTRAINT', undefined, /unique|duplicate|skipped/i],
  ['6,"é,""😀",-6,1', 'CONSTRAINT', undefined, /positive/],
  ['7,g,7,99', 'CONSTRAINT', undefined, /foreign key/i],
  ['8,,8,1', 'BAD_VALUE', 'name', /NOT NULL/],
  ['9,i,9,1'],
];
const CSV = `id,name,n,parent\n${RECORDS.map(([text]) => `${text}\n`).join('')}`;

describeQuickOn(['SQLite', 'PgBouncer'], 'rejects', (db) => {
  const scratch = useScratch();
  const rejects = () => scratch.path('rejects.jsonl');
  const load = (csv, options, table = 't') =>
    copy(scratch.write('in.csv', csv), db.location(table), { rejects: rejects(), ...options });
  const rejected = () =>
    scratch
      .read('rejects.jsonl')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .toSorted((a, b) => a.line - b.line);
  const positions = () => rejected().map(({ line, code, text }) => `${line} ${code} ${text}`);
  const counts = (summary) => [summary.read, summary.written, summary.rejected];
  const ids = async (table = 't') => (await db.query(`SELECT id FROM ${table} ORDER BY id`)).join(' ');

  beforeEach(() =>
    db.exec(`CREATE TABLE parent (id INTEGER PRIMARY KEY); INSERT INTO parent VALUES (1), (2);
      CREATE TABLE t (id INTEGER PRIMARY KEY, name VARCHAR(20) ${db.family === 'mysql' ? 'CHARACTER SET utf8mb4' : ''} NOT NULL UNIQUE, n INTEGER, parent INTEGER,
        CONSTRAINT positive CHECK (n > 0), FOREIGN KEY (parent) REFERENCES parent (id));
      INSERT INTO t VALUES (0, 'old', 1, 1)`),
  );

  for (const [method, out] of Object.entries(WRITE_METHODS)) {
    for (const mode of ['append', 'truncate', 'merge']) {
      it(`set aside each kind of bad row up to the limit, in mode ${mode} ${method}`, async () => {
        if (db.family === 'mysql') await db.setGlobals({ local_infile: 'ON' });
        await refuses(load(CSV, { mode, out, maxRejects: 5 }), { code: 'TOO_MANY_REJECTS' });
        assert.deepEqual([await ids(), rejected().length], ['0', 6]);

        assert.deepEqual(counts(await load(CSV, { mode, out, maxRejects: 6 })), [9, 3, 6]);
        assert.equal(await ids(), mode === 'truncate' ? '1 4 9' : '0 1 4 9');
        assert.equal(rejected().length, 6);
        for (const { message, ...reject } of rejected()) {
          const [text, code, column = reject.column, pattern] = RECORDS[reject.line - 3];
          assert.deepEqual(reject, { source: scratch.path('in.csv'), line: reject.line, column, code, text });
          assert.match(message, pattern);
        }
      });
    }

    it(`set aside a key that cannot be deleted ${method}`, async () => {
      assert.deepEqual(counts(await load('id\n1\nx\n2\n', { mode: 'delete', out }, 'parent')), [3, 1, 2]);
      assert.deepEqual([await ids('parent'), positions()], ['1', ['2 CONSTRAINT 1', '3 BAD_VALUE x']]);
    });
  }

  for (const mode of ['append', 'merge']) {
    it(`find bad rows among many batches, in mode ${mode} [long]`, async () => {
      const bad = [2, 3, 17_000, 30_000];
      const csv = bad.reduce(
        (text, id) => text.replace(`\n${id},name ${id}\n`, `\n${id},name 1\n`),
        numberedCsv(30_000),
      );
      assert.deepEqual(counts(await load(csv, { mode })), [30_000, 29_996, 4]);
      assert.deepEqual(
        positions(),
        bad.map((id) => `${id + 1} CONSTRAINT ${id},name 1`),
      );
      assert.deepEqual(await db.query('SELECT count(*) FROM t'), [['29997']]);
    });

    it(`take bad records of a stream, in mode ${mode}`, async () => {
      const records = [
        { id: 1, name: 'a' },
        { id: 1.5, name: 'b' },
        { id: 3, name: 'a' },
      ];
      assert.deepEqual(
        counts(await writeAll(db.location('t'), records, { mode, rejects: rejects() })),
        [3, 1, 2],
      );
      assert.deepEqual([await ids(), positions()], ['0 1', ['2 BAD_VALUE 1.5,b', '3 CONSTRAINT 3,a']]);
    });
  }

  it('leave the last good row of a key to win a merge', async () => {
    const summary = await load('id,name,n\n1,a,1\n2,b,-1\n1,a,2\n1,a,-3\n', { mode: 'merge' });
    assert.deepEqual(counts(summary), [4, 2, 2]);
    assertWarnings(summary, /same key.*1 row/);
    assert.deepEqual(await db.query('SELECT n FROM t WHERE id = 1'), [['2']]);
  });

  it("give a table's row as its source had it, wherever it fails", async () => {
    const type = { sqlite: 'VARCHAR(1)', postgres: 'inet', mysql: 'TEXT CHARACTER SET ascii' }[db.family];
    await db.exec(`CREATE TABLE u (id INTEGER PRIMARY KEY, name ${type}); UPDATE t SET name = 'é,é'`);
    await copy(db.location('t'), db.location('u'), {
      mode: 'merge',
      columns: ['id', 'name'],
      rejects: rejects(),
    });
    assert.deepEqual(positions(), ['1 BAD_VALUE 0,"é,é"']);
  });

  it('work for a table that is being created', async () => {
    assert.deepEqual(counts(await load('id\n1\n1\n2,x\n3\n', { key: ['id'] }, 'fresh')), [4, 2, 2]);
    assert.equal(await ids('fresh'), '1 3');
  });

  it('do not empty a table when every row is bad', async () => {
    for (const csv of ['id,name\nx,a\n', 'id,name,n\n1,a,-1\n'])
      await refuses(load(csv, { mode: 'truncate' }), { code: 'EMPTY_SOURCE' });
    assert.equal(await ids(), '0');
  });

  it('do not replace a table when most rows are bad, unless maxRejects allows it', async () => {
    const csv = 'id,name,n\n1,a,1\nx,b,1\n3,c,-1\n4,,1\n';
    await refuses(load(csv, { mode: 'truncate' }), {
      code: 'TOO_MANY_REJECTS',
      message: /3 of 4 .*maxRejects: 3/,
    });
    assert.deepEqual([await ids(), rejected().length], ['0', 3]);
    await load(csv, { mode: 'append' });
    assert.equal(await ids(), '0 1');
    await load(csv, { mode: 'truncate', maxRejects: 3 });
    assert.equal(await ids(), '1');
    await load('id,name\n2,a\nx,b\n', { mode: 'truncate' });
    assert.equal(await ids(), '2');
  });

  it('take no row for a failure that is not about its values', async () => {
    await db.exec(
      `CREATE TABLE log (id INTEGER); ${db.afterInsert('t', 'INSERT INTO log VALUES (1)')}; DROP TABLE log`,
    );
    await refuses(load('id,name\n1,a\n', { mode: 'append' }), { code: 'DATABASE' });
    assert.deepEqual(scratch.list(), ['in.csv']);
  });

  if (db.family !== 'mysql') {
    it('cannot take a row that breaks a deferred constraint', async () => {
      await db.exec(
        'CREATE TABLE u (id INTEGER PRIMARY KEY REFERENCES parent (id) DEFERRABLE INITIALLY DEFERRED)',
      );
      for (const mode of ['append', 'merge'])
        await refuses(load('id\n1\n99\n', { mode }, 'u'), { code: 'CONSTRAINT' });
      assert.equal(await ids('u'), '');
    });

    for (const [mode, event] of [
      ['append', 'INSERT'],
      ['merge', 'INSERT'],
      ['merge', 'UPDATE'],
      ['delete', 'DELETE'],
    ]) {
      it(`do not cover for a trigger that skips an ${event}, in mode ${mode}`, async () => {
        await db.exec(db.skipping(event, event === 'INSERT' ? 'NEW.id = 1' : 'OLD.id = 0'));
        const csv = `id,name\n${mode === 'append' ? 2 : 0},a\n1,b\n`;
        await refuses(load(csv, { mode }), { code: 'DATABASE', message: /2 rows.*stored 1/ });
        assert.deepEqual(await db.query('SELECT id, name FROM t'), [['0', 'old']]);
      });
    }
  }
});
