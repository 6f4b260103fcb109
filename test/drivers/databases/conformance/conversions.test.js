import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { assertWarnings, refuses } from '../../../support/assertions.js';
import { describeEachDatabase, describeEachPostgres } from '../../../support/databases.js';
import { modelOf, readAll, writeAll } from '../../../support/records.js';
import { useScratch } from '../../../support/scratch.js';
import { verified } from '../../../jobs/verify/commands.js';

const UUID = '123e4567-e89b-12d3-a456-426614174000';

async function copyAndVerify(from, to, options) {
  assertWarnings(await copy(from, to, options));
  assert.deepEqual((await verified(from, to)).columns, []);
}

describeEachDatabase('bytes', (db) => {
  const scratch = useScratch();
  const bytes = (...values) => values.map((value) => ({ v: Buffer.from(value) }));

  it('become the text that they spell, or a bad row [long]', async () => {
    await db.exec(`CREATE TABLE t (v ${db.types.TEXT})`);
    for (const source of [db.location('b'), scratch.path('b.parquet')]) {
      await writeAll(source, bytes('Oslo', '表\\x41', ''));
      await copyAndVerify(source, db.location('t'), { mode: 'truncate' });
      assert.deepEqual(await db.query('SELECT v FROM t'), [['Oslo'], ['表\\x41'], ['']]);
    }
    await writeAll(db.location('bad'), bytes('ok', [0xe9]));
    const expected = { code: 'BAD_VALUE', line: 2, column: 'v', message: /not valid UTF-8/ };
    await refuses(copy(db.location('bad'), db.location('t'), { mode: 'append' }), expected);
  });

  it('become text from records, by a model and by a cast, but not in a CSV file', async () => {
    await db.exec(`CREATE TABLE t (v ${db.types.TEXT})`);
    await writeAll(db.location('t'), bytes('Oslo'));
    assert.deepEqual(await db.query('SELECT v FROM t'), [['Oslo']]);
    await writeAll(db.location('b'), bytes('Oslo'));
    assert.deepEqual(await readAll(db.location('b'), { model: modelOf({ v: 'TEXT' }) }), [{ v: 'Oslo' }]);
    await copy(db.location('b'), scratch.path('cast.csv'), { cast: { v: 'TEXT' } });
    await writeAll(scratch.path('plain.csv'), bytes('Oslo'));
    assert.deepEqual(
      [scratch.read('cast.csv'), scratch.read('plain.csv')],
      ['v\nOslo\n', 'v\n\\x4f736c6f\n'],
    );
  });

  it('become a UUID if there are sixteen, and back [long]', async () => {
    const raw = Buffer.from(UUID.replaceAll('-', ''), 'hex');
    const binary = db.family === 'mysql' ? 'binary(16)' : db.types.BINARY;
    await db.exec(`CREATE TABLE u (v ${db.types.UUID}); CREATE TABLE back (v ${binary})`);
    await writeAll(db.location('b'), bytes(raw));
    await copyAndVerify(db.location('b'), db.location('u'));
    await copyAndVerify(db.location('u'), db.location('back'));
    assert.deepEqual(await db.query('SELECT v FROM u'), [[UUID]]);
    assert.deepEqual(await db.stored('SELECT v FROM back', ['BINARY']), [[raw]]);
    if (db.family === 'mysql')
      await copyAndVerify(scratch.write('in.csv', `v\n${UUID}\n`), db.location('back'), { mode: 'truncate' });
    await writeAll(db.location('short'), bytes(raw.subarray(1)));
    await refuses(copy(db.location('short'), db.location('u'), { mode: 'append' }), { code: 'BAD_VALUE' });
  });
});

describeEachPostgres('arrays', (db) => {
  const scratch = useScratch();
  const COLUMNS = {
    texts: ['text[]', String.raw`["a b","q\"\\",null,"NULL","","{,}","é😀","\u00a0"]`],
    grid: ['bigint[]', '[[9007199254740993,2],[3,null]]'],
    amounts: ['numeric[]', '[1.50,12345678901234567.891]'],
    flags: ['boolean[]', '[true,false]'],
    documents: ['json[]', '[{"a":[1,"]"]},[1e400],"x"]'],
    none: ['text[]', '[]'],
  };
  const entries = Object.entries(COLUMNS);
  const names = Object.keys(COLUMNS);
  const expected = entries.map(([, [, json]]) => json.replace('\\u00a0', '\u00a0'));

  beforeEach(() =>
    db.exec(`CREATE TABLE t (${entries.map(([name, [type]]) => `${name} ${type}`)});
      CREATE TABLE j (${names.map((name) => `${name} json`)})`),
  );

  it('come from JSON arrays, and go back to them [long]', async () => {
    const file = scratch.write('in.jsonl', `{${entries.map(([name, [, json]]) => `"${name}":${json}`)}}\n`);
    const stored = () => db.query(`SELECT ${names.map((name) => `to_json(${name})::text`)} FROM t`);
    await copyAndVerify(file, db.location('t'));
    assert.deepEqual(await stored(), [expected]);
    await copyAndVerify(db.location('t'), db.location('j'));
    assert.deepEqual(await db.query(`SELECT ${names.map((name) => `${name}::text`)} FROM j`), [expected]);
    await copyAndVerify(db.location('t'), scratch.path('out.jsonl'));
    assert.equal(scratch.read('out.jsonl'), scratch.read('in.jsonl').replace('\\u00a0', '\u00a0'));
    await copy(db.location('j'), scratch.path('j.csv'));
    for (const source of [db.location('j'), scratch.path('j.csv')]) {
      await copyAndVerify(source, db.location('t'), { mode: 'truncate' });
      assert.deepEqual(await stored(), [expected]);
    }
  });

  it('refuse what the other cannot hold', async () => {
    await db.exec(`INSERT INTO j (texts) VALUES ('{}'); INSERT INTO t (texts) VALUES ('[0:1]={a,b}')`);
    await refuses(copy(db.location('j'), db.location('t'), { mode: 'append' }), {
      message: /not a JSON array/,
    });
    await refuses(copy(db.location('t'), db.location('j'), { mode: 'append' }), { message: /bounds/ });
  });
});
