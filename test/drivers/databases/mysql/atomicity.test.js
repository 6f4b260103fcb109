import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { assertCounts, refuses, until } from '../../../support/assertions.js';
import { describeEachMysql } from '../../../support/databases.js';
import { assertFailed, runCopy } from '../../../support/processes.js';
import { MANY, numberedCsv } from '../../../support/records.js';
import { useScratch } from '../../../support/scratch.js';

describeEachMysql('all or nothing', (db) => {
  const scratch = useScratch();
  const load = (table, csv, out, options) =>
    copy(scratch.write('in.csv', csv), db.location(table), { ...options, out: { mode: 'append', ...out } });
  const ids = async (table) => (await db.query(`SELECT id FROM ${table} ORDER BY id`)).join(' ');

  before(() => db.exec(`GRANT INDEX, EXECUTE ON ${db.database}.* TO ${db.user}`));
  beforeEach(() =>
    db.exec(`CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE plain (id INT PRIMARY KEY) ENGINE=MyISAM;
      INSERT INTO t VALUES (1); INSERT INTO plain VALUES (1)`),
  );

  // prettier-ignore
  for (const [title, table, out, setUp = 'DO 0'] of [
    ['a MyISAM table', 'plain', {}],
    ['a view', 'v', {}, 'CREATE VIEW v AS SELECT * FROM t'],
    ['a MyISAM table beside a statement on another', 'plain', { before: 'DELETE FROM t' }],
    ['a statement on a MyISAM table', 't', { after: 'DELETE FROM `plain`' }],
    ['a TRUNCATE of a MyISAM table', 't', { before: 'TRUNCATE plain' }],
    ['a statement that commits', 't', { before: 'ALTER TABLE t ADD n INT' }],
    ['a statement that commits, before a merge', 't', { mode: 'merge', before: 'CREATE INDEX ids ON t (id)' }],
    ['a statement in a comment that the server runs', 't', { before: '/*!50000 ALTER TABLE t ADD n INT */' }],
    ['a procedure', 't', { after: 'CALL p()' }, 'CREATE PROCEDURE p() SELECT 1'],
  ]) {
    it(`takes ${title} only with atomic=false`, async () => {
      await db.exec(setUp);
      await refuses(load(table, 'id\n2\n3\n', out), { code: 'UNSAFE', message: /atomic: false/ });
      assert.deepEqual([await ids('t'), await ids('plain')], ['1', '1']);
      assertCounts(await load(table, 'id\n2\n3\n', { ...out, atomic: false }), 2);
      assert.equal(await ids(table), '1 2 3');
    });
  }

  it('refuses a table whose trigger writes to a MyISAM table', async () => {
    await db.exec(db.afterInsert('t', 'INSERT INTO plain VALUES (NEW.id)'));
    await refuses(load('t', 'id\n2\n'), { code: 'UNSAFE', message: /MyISAM.*trigger/ });
  });

  it('says when a failure may have changed a table, and only then [long]', async () => {
    await refuses(load('plain', 'id\n2\nx\n', { mode: 'truncate', atomic: false }), { code: 'BAD_VALUE' });
    assert.equal(await ids('plain'), '1');
    await refuses(load('plain', 'id\n2\n1\n', { atomic: false }), {
      code: 'COMMIT_UNKNOWN',
      message: /Duplicate entry '1'.*partly/,
    });
    const args = ['-', db.location('plain'), '--mode', 'append', '--out', 'atomic=false'];
    assertFailed(await runCopy(args, scratch, { input: 'id\n1\n' }), 3, /partly/);
  });

  it('writes no row twice, and rejects no good one, where nothing rolls back', async () => {
    const { written, rejected } = await load(
      'plain',
      'id\n2\n3\n1\n4\n',
      { atomic: false },
      { rejects: scratch.path('rejects.jsonl') },
    );
    assert.deepEqual([written, rejected, await ids('plain')], [3, 1, '1 2 3 4']);
    assert.equal(JSON.parse(scratch.read('rejects.jsonl')).line, 4);
  });

  it('[long] alters a table that is its own source', async () => {
    await load('big', numberedCsv(MANY / 2));
    const out = { mode: 'truncate', atomic: false, before: 'CREATE INDEX ids ON big (id)' };
    assertCounts(await copy(db.location('big'), db.location('big'), { out }), MANY / 2);
  });

  for (const [title, csv, out, code] of [
    ['a repeated key', 'id\n1\n1\n', { key: ['id'] }, 'CONSTRAINT'],
    ['an unknown type', 'id\n1\n', { types: { id: 'nonsense' } }, 'DATABASE'],
    ['SQL beside it', 'id\n1\n', { after: 'DELETE FROM t' }, 'UNSAFE'],
    [
      '[long] a late bad record with atomic=false',
      `${numberedCsv(MANY / 2)}x\n`,
      { after: 'DELETE FROM t', atomic: false },
      'BAD_RECORD',
    ],
  ]) {
    it(`leaves nothing of a creation that fails on ${title}`, async () => {
      await refuses(load('fresh', csv, out), { code });
      await until(db.isIdle, 'the database is released');
      assert.deepEqual(await db.tables(), ['plain', 't']);
    });
  }

  it('creates a table beside SQL with atomic=false', async () => {
    await load('fresh', 'id\n5\n', {
      atomic: false,
      before: 'DELETE FROM t',
      after: 'INSERT INTO t SELECT id FROM fresh',
    });
    assert.equal(await ids('t'), '5');
  });

  it('lets a user turn foreign keys off for rows that point forward', async () => {
    await db.exec('CREATE TABLE tree (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES tree (id))');
    const out = { mode: 'truncate', before: 'SET foreign_key_checks = 0' };
    await refuses(load('tree', 'id,up\n1,2\n2,\n', { mode: 'truncate' }), { code: 'CONSTRAINT', line: 2 });
    await refuses(load('tree', 'id,up\n1,3\n2,\n', out), { code: 'UNSAFE' });
    assertCounts(await load('tree', 'id,up\n1,2\n2,\n', out), 2);
  });
});
