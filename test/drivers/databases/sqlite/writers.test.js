import assert from 'node:assert/strict';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { finished } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { copy, write } from 'windlass';
import { refuses } from '../../../support/assertions.js';
import { modelOf, times, writeAll } from '../../../support/records.js';
import { useScratch } from '../../../support/scratch.js';
import { useSqlite } from '../../../support/sqlite.js';

describe('SQLite: writing', () => {
  const db = useSqlite();
  const scratch = useScratch();
  const load = (csv, options) => copy(scratch.write('in.csv', csv), db.location('t'), options);
  const model = modelOf({ id: 'LONG' });

  for (const mode of ['append', 'merge']) {
    it(`lets several loads of one file wait for each other, in ${mode} mode`, async () => {
      const source = scratch.write('in.csv', `id\n${times(2000, String).join('\n')}\n`);
      const names = ['a', 'b', 'c', 'd'];
      await Promise.all(names.map((name) => copy(source, db.location(name), { mode, key: ['id'] })));
      for (const name of names) assert.deepEqual(await db.query(`SELECT count(*) FROM ${name}`), [['2000']]);
    });
  }

  it('gives up on a lock after the timeout', async () => {
    await db.exec('CREATE TABLE t (id INTEGER)');
    const holder = new Database(db.location().slice('sqlite:'.length)).exec('BEGIN IMMEDIATE');
    try {
      await refuses(load('id\n1\n', { out: { timeout: 0.05 } }), { code: 'DATABASE', message: /locked/ });
    } finally {
      holder.close();
    }
  });

  it('lets only one of two loads without a mode fill a table', async () => {
    await db.exec('CREATE TABLE t (id INTEGER)');
    const results = await Promise.allSettled(
      times(2, () => writeAll(db.location('t'), [{ id: 1n }], { model })),
    );
    assert.deepEqual(
      new Set(results.map(({ reason }) => reason?.code)),
      new Set(['MODE_REQUIRED', undefined]),
    );
    assert.deepEqual(await db.query('SELECT id FROM t'), [['1']]);
  });

  it('does not commit to a file that has been removed [long]', async () => {
    const writer = write(`sqlite:${scratch.path('new.db')}#t`, { model });
    while (!scratch.list().includes('new.db')) {
      if (!writer.write({ id: 1n })) await once(writer, 'drain');
      await setImmediate();
    }
    rmSync(scratch.path('new.db'));
    await refuses(finished(writer.end()), { code: 'DATABASE' });
  });

  it('refuses keys that collide under a collation, and gives a matched row its new spelling', async () => {
    await db.exec(`CREATE TABLE t (k TEXT COLLATE NOCASE, r TEXT COLLATE RTRIM, n INTEGER, PRIMARY KEY (k, r));
      INSERT INTO t VALUES ('ab', 'x', 0)`);
    for (const rows of ['cd,x,1\nCD,x,2', 'cd,x,1\ncd,x ,2'])
      await refuses(load(`k,r,n\n${rows}\n`, { mode: 'merge' }), { name: 'WindlassError' });
    await load('k,r,n\nAB,x ,1\n', { mode: 'merge' });
    assert.deepEqual(await db.query('SELECT * FROM t'), [['AB', 'x ', '1']]);
  });

  it("moves an AUTOINCREMENT counter up to the source's, and never back", async () => {
    await db.exec(`${['s', 't', 'ahead'].map((name) => `CREATE TABLE ${name} (id INTEGER PRIMARY KEY AUTOINCREMENT);`).join('')}
      INSERT INTO s VALUES (1), (5); DELETE FROM s WHERE id = 5; INSERT INTO ahead VALUES (9)`);
    for (const [table, next] of [
      ['t', '6'],
      ['ahead', '10'],
    ]) {
      await copy(db.location('s'), db.location(table), { mode: 'truncate' });
      assert.deepEqual(await db.query(`INSERT INTO ${table} DEFAULT VALUES RETURNING id`), [[next]]);
    }
  });

  it("gives a view's trigger whole numbers as integers", async () => {
    await db.exec(`CREATE TABLE ids (id INTEGER); CREATE TABLE log (v TEXT); CREATE VIEW t AS SELECT id FROM ids;
      CREATE TRIGGER note INSTEAD OF INSERT ON t BEGIN INSERT INTO log VALUES (new.id); END`);
    await load('id\n1\n', { mode: 'append' });
    assert.deepEqual(await db.query('SELECT v FROM log'), [['1']]);
  });

  it('names the triggers that ran, and loads without them on request', async () => {
    await db.exec(`CREATE TABLE t (v TEXT);
      CREATE TRIGGER "on delete" /* update */ AFTER INSERT ON t BEGIN UPDATE t SET v = 'stamped' WHERE rowid = new.rowid; END;
      CREATE TRIGGER other AFTER UPDATE OF rowid ON t BEGIN SELECT 1; END`);
    const triggers = () => db.query("SELECT sql FROM sqlite_schema WHERE type = 'trigger' ORDER BY rowid");
    const before = await triggers();
    const { warnings } = await load('v\na\n');
    assert.match(warnings.join(), /on delete/);
    assert.doesNotMatch(warnings.join(), /other/);
    await load('v\nb\n', { mode: 'append', out: { triggers: false } });
    assert.deepEqual(await db.query('SELECT v FROM t'), [['stamped'], ['b']]);
    assert.deepEqual(await triggers(), before);
  });
});
