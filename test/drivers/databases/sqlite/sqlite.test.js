import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { refuses } from '../../../support/assertions.js';
import { readAll, writeAll } from '../../../support/records.js';
import { useScratch } from '../../../support/scratch.js';
import { useSqlite } from '../../../support/sqlite.js';

describe('SQLite', () => {
  const db = useSqlite();
  const scratch = useScratch();

  it('reads an INTEGER as a bigint, and refuses what else the column holds', async () => {
    await db.exec("CREATE TABLE t (v INTEGER); INSERT INTO t VALUES (5000000000), (2.5), ('n/a')");
    assert.deepEqual(await readAll(db.location('t'), { where: 'rowid = 1' }), [{ v: 5000000000n }]);
    for (const [where, value] of [
      ['rowid <> 3', '2.5'],
      ['rowid <> 2', 'n/a'],
    ]) {
      const expected = { code: 'BAD_VALUE', line: 2, column: 'v', value };
      await refuses(readAll(db.location('t'), { where }), expected);
      await refuses(copy(db.location('t'), scratch.path('out.csv'), { where }), expected);
    }
  });

  it('refuses text that is not UTF-8', async () => {
    await db.exec("CREATE TABLE t (v TEXT); INSERT INTO t VALUES ('ok'), (CAST(x'636166e9' AS TEXT))");
    await refuses(readAll(db.location('t')), { code: 'BAD_VALUE', line: 2, column: 'v' });
  });

  it('tells invalid UTF-8 from a real U+FFFD', async () => {
    await db.exec(
      "CREATE TABLE t (v TEXT); INSERT INTO t VALUES ('caf\ufffd'), ('ok'), (CAST(x'636166e9' AS TEXT))",
    );
    await refuses(readAll(db.location('t')), { code: 'BAD_VALUE', line: 3 });
  });

  for (const [type, value] of [
    ['STRING', '007'],
    ['STRING', '1e3'],
    ['JSON', '1.50'],
    ['JSON', '12345678901234567890123'],
    ['NUMBER(30,3)', '12345678901234567.891'],
  ]) {
    it(`refuses ${value}, which a ${type} column would change`, async () => {
      await db.exec(`CREATE TABLE t (v ${type})`);
      await refuses(copy(scratch.write('in.csv', `v\n${value}\n`), db.location('t')), {
        code: 'BAD_VALUE',
        value,
      });
    });
  }

  it("keeps a child's rows when its parent is replaced through a view", async () => {
    await db.exec(`CREATE TABLE p (id INTEGER PRIMARY KEY); CREATE TABLE c (p REFERENCES p ON DELETE CASCADE);
      INSERT INTO p VALUES (1); INSERT INTO c VALUES (1); CREATE VIEW v AS SELECT * FROM p;
      CREATE TRIGGER d INSTEAD OF DELETE ON v BEGIN DELETE FROM p WHERE id = old.id; END;
      CREATE TRIGGER i INSTEAD OF INSERT ON v BEGIN INSERT INTO p VALUES (new.id); END`);
    await writeAll(db.location('v'), [{ id: 1 }], { mode: 'truncate' });
    await refuses(writeAll(db.location('v'), [{ id: 2 }], { mode: 'truncate' }), { code: 'UNSAFE' });
    assert.deepEqual(await db.query('SELECT p FROM c'), [['1']]);
  });

  it('loads a STRICT table WITHOUT ROWID', async () => {
    await db.exec('CREATE TABLE t (k TEXT PRIMARY KEY, n INTEGER, x REAL, b BLOB) STRICT, WITHOUT ROWID');
    await copy(scratch.write('in.csv', 'k,n,x,b\n007,9007199254740995,0.5,\\x00ff\n'), db.location('t'));
    assert.deepEqual(await db.stored('SELECT * FROM t', []), [
      ['007', 9007199254740995n, 0.5, Buffer.of(0, 255)],
    ]);
  });

  it('does not lose rows to ON CONFLICT IGNORE', async () => {
    await db.exec('CREATE TABLE t (v TEXT UNIQUE ON CONFLICT IGNORE)');
    await refuses(writeAll(db.location('t'), [{ v: 'a' }, { v: 'a' }]), { name: 'WindlassError' });
    assert.deepEqual(await db.query('SELECT v FROM t'), []);
  });

  it('creates no file for a read or a dry run', async () => {
    const location = `sqlite:${scratch.path('new.db')}#t`;
    await refuses(readAll(location), { code: 'NOT_FOUND', message: /new\.db/ });
    await copy(scratch.write('in.csv', 'v\n1\n'), location, { dryRun: true });
    assert.deepEqual(scratch.list(), ['in.csv']);
  });

  it('leaves a file that is not a database alone', async () => {
    const contents = 'not a database\n'.repeat(20);
    await refuses(writeAll(`sqlite:${scratch.write('notes.db', contents)}#t`, [{ v: 1 }]), {
      message: /not a database/,
    });
    assert.equal(scratch.read('notes.db'), contents);
  });
});
