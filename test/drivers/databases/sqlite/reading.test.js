import assert from 'node:assert/strict';
import Sqlite from 'better-sqlite3';
import { copy } from 'windlass';
import { paddedText } from '../../../../dist/drivers/databases/sqlite/decimals.js';
import { doubleText } from '../../../../dist/lib/core/floats/text.js';
import { doubles } from '../../../support/floats.js';
import { useScratch } from '../../../support/scratch.js';

const TEXTS = ['a', 'é', '日本', '😀x😀', 't', 'x'.repeat(40), `${'y'.repeat(15)}ß`, '\ufffd'];

describe('SQLite: reading rows', () => {
  const scratch = useScratch();

  function create(columns, rows) {
    const db = new Sqlite(scratch.path('in.db'));
    db.exec(`CREATE TABLE t (${columns})`);
    const insert = db.prepare(`INSERT INTO t VALUES (${rows[0].map(() => '?').join(', ')})`);
    db.transaction(() => rows.forEach((row) => insert.run(row)))();
    db.close();
  }

  async function lines(query, options) {
    const source = `sqlite:${scratch.path('in.db')}${query ? '' : '#t'}`;
    await copy(source, scratch.path('out.csv'), { ...options, in: { query } });
    return scratch.read('out.csv').split('\n').slice(1, -1);
  }

  it('keeps every value, whether or not the query is a plain walk [long]', async () => {
    const numbers = [...doubles(400)].filter((value) => Number.isFinite(value) && value !== 0);
    const rows = numbers.map((value, at) => [
      value,
      at % 9 === 0 ? null : BigInt.asIntN(64, 7n ** BigInt(at % 50)),
      Number.isInteger(value) ? 1n : value,
      at % 7 === 0 ? null : TEXTS[at % 8] + TEXTS[at % 5],
      Buffer.alloc(at % 100 === 1 ? 600 : at % 20, at),
    ]);
    create('a DOUBLE, b INTEGER, c DECIMAL_MIN_SCALE(3), d TEXT, e BLOB', rows);
    const expected = rows.map(([a, b, c, d, e]) =>
      [doubleText(a), b, paddedText(c, 3), d, `\\x${e.toString('hex')}`].join(),
    );
    assert.deepEqual(await lines(), expected);
    assert.deepEqual(await lines('SELECT * FROM t ORDER BY rowid DESC'), expected.toReversed());
    assert.deepEqual(await lines('SELECT * FROM t ORDER BY -rowid'), expected.toReversed());
    assert.deepEqual(await lines('SELECT * FROM t LIMIT 3 OFFSET 2'), expected.slice(2, 5));
    assert.deepEqual(
      await lines('SELECT * FROM t WHERE b IS NULL'),
      expected.filter((_, at) => at % 9 === 0),
    );
  });

  it('keeps repeated rows, and text in a column of blobs', async () => {
    create('a BLOB', [['tab'], ['tab'], ['AB'], [''], [Buffer.from('AB')]]);
    assert.deepEqual(await lines(), ['\\x746162', '\\x746162', '\\x4142', '\\x', '\\x4142']);
  });

  for (const [name, options] of [
    ['', {}],
    [', in splits [long]', { parallel: 2, splitBytes: 8000 }],
  ]) {
    it(`starts again if a late value does not fit the declared type${name}`, async () => {
      const rows = Array.from({ length: 1000 }, () => ['2024-01-04', 1n]);
      create('d DATE, n TINYINT', [...rows, ['2024-01-05 10:00:00', 70_000n]]);
      const read = await lines(undefined, options);
      assert.deepEqual(
        [read.length, read[0], read.at(-1)],
        [1001, '2024-01-04 00:00:00,1', '2024-01-05 10:00:00,70000'],
      );
    });
  }
});
