import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { copy, decode, read, write } from 'windlass';
import { refuses } from '../support/assertions.js';
import { modelOf, readAll, times } from '../support/records.js';
import { useScratch } from '../support/scratch.js';
import { useSqlite } from '../support/sqlite.js';

const CSV = 'a;b;c;d\nTRUE;2,5;31.01.2024; 7\nFalse;1.234,50;;8\n';
const AS_IT_WAS = [
  ['TRUE', '2,5', '31.01.2024', ' 7'],
  ['False', '1.234,50', null, '8'],
];

describe('Records from text into columns of text', () => {
  const scratch = useScratch();
  const db = useSqlite();
  const table = (options) => write(db.location('t'), { mode: 'truncate', ...options });
  const stored = () => db.query('SELECT * FROM t');
  beforeEach(() => db.exec('CREATE TABLE t (a text, b text, c text, d text)'));

  it('keep their text through decode() and read()', async () => {
    await pipeline(Readable.from([CSV]), decode('csv'), table());
    assert.deepEqual(await stored(), AS_IT_WAS);
    await pipeline(read(scratch.write('in.csv', CSV)), table());
    assert.deepEqual(await stored(), AS_IT_WAS);
  });

  it("keep it under the reader's own model, and under one that says TEXT", async () => {
    const path = scratch.write('in.csv', CSV);
    const reader = read(path);
    await pipeline(reader, table({ model: reader.describe() }));
    assert.deepEqual(await stored(), AS_IT_WAS);
    const model = modelOf({ a: 'TEXT', b: 'TEXT', c: 'TEXT', d: 'TEXT' });
    await pipeline(read(path), write(db.location('u'), { model }));
    assert.deepEqual(await db.query('SELECT * FROM u'), AS_IT_WAS);
  });

  it('keep it past a rejected row and past code, but for the values that it changed', async () => {
    const path = scratch.write('in.csv', CSV.replace('\n', '\nshort\n'));
    const records = await readAll(path, { rejects: scratch.path('bad.jsonl') });
    assert.deepEqual(records[0], { a: true, b: '2.5', c: '2024-01-31', d: 7n });
    records[0].b = '3.5';
    await pipeline(Readable.from(records), table());
    assert.deepEqual(await stored(), [['TRUE', '3.5', '31.01.2024', ' 7'], AS_IT_WAS[1]]);
  });

  it('give typed columns their values', async () => {
    await db.exec('CREATE TABLE u (a boolean, b text, c date, d integer)');
    await pipeline(read(scratch.write('in.csv', CSV)), write(db.location('u')));
    assert.deepEqual((await readAll(db.location('u')))[0], { a: true, b: '2,5', c: '2024-01-31', d: 7n });
  });

  it('are what copy stores from JSON Lines', async () => {
    const path = scratch.write(
      'in.jsonl',
      '{"a":1e3,"b":"x","c":"q\\"","d":1.50}\n{"a":2,"b":5,"c":[],"d":2}\n',
    );
    await copy(path, db.location('t'));
    const copied = await stored();
    await pipeline(read(path), table());
    assert.deepEqual(await stored(), copied);
  });

  it("take a stream's late text, which the guess did not foresee [long]", async () => {
    const chunks = ['a,b\n', ...times(12, () => 'TRUE,1\n'.repeat(1000)), 'maybe,007\n'];
    await pipeline(Readable.from(chunks), decode('csv'), table());
    assert.deepEqual(await db.query('SELECT a, b, count(*) FROM t GROUP BY 1, 2 ORDER BY 1'), [
      ['TRUE', '1', '12000'],
      ['maybe', '007', '1'],
    ]);
    await refuses(pipeline(Readable.from(chunks), decode('csv'), write(db.location('u'))), {
      value: 'maybe',
    });
  });
});
