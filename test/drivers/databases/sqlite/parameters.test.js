import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import Sqlite from 'better-sqlite3';
import { copy } from 'windlass';
import { doubleText } from '../../../../dist/lib/core/floats/text.js';
import { doubles } from '../../../support/floats.js';
import { useScratch } from '../../../support/scratch.js';

function lineOf([a, b, c, d]) {
  const double = typeof a === 'number' ? doubleText(a) : a;
  return [double, b, c === null ? '' : `"${c}"`, d && `\\x${d.toString('hex')}`].join();
}

describe("SQLite: an INSERT's parameters", () => {
  const scratch = useScratch();

  async function stored(rows) {
    const db = new Sqlite(scratch.path('out.db'));
    try {
      db.exec('CREATE TABLE t (a DOUBLE, b INTEGER, c TEXT, d BLOB)');
      const csv = scratch.write('in.csv', `a,b,c,d\n${rows.map(lineOf).join('\n')}\n`);
      await copy(csv, `sqlite:${scratch.path('out.db')}#t`);
      return db.prepare('SELECT * FROM t').raw().safeIntegers().all();
    } finally {
      db.close();
    }
  }

  it('keep every value, and tell empty ones from NULL', async () => {
    const rows = [...doubles(200)].map((value, at) => [
      Number.isNaN(value) ? 'NaN' : value || null,
      at % 9 === 0 ? null : BigInt.asIntN(64, (-7n) ** BigInt(at % 50)),
      at % 7 === 0 ? null : 'é\0😀 1'.repeat(at % 5),
      at % 11 === 0 ? null : Buffer.alloc(at % 20, at),
    ]);
    assert.deepEqual(await stored(rows), rows);
  });

  it('keep empty values that are alone', async () => {
    const rows = [[null, null, '', Buffer.alloc(0)]];
    assert.deepEqual(await stored(rows), rows);
  });

  it('keep a huge value and its neighbours [long]', async () => {
    const small = [0.1, -5n, '', Buffer.alloc(0)];
    const rows = [small, [1.5, 2n ** 60n, 'é'.repeat(4.3e6), Buffer.alloc(1000, 0xab)], small];
    assert.ok(isDeepStrictEqual(await stored(rows), rows));
  });
});
