import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { assertWarnings, refuses } from '../../../support/assertions.js';
import { describeEachDatabase } from '../../../support/databases.js';
import { modelOf, readAll, times, writeAll } from '../../../support/records.js';
import { useScratch } from '../../../support/scratch.js';
import { useSqlite } from '../../../support/sqlite.js';

const LONG = '12345678901234567.891';
const AS_TEXT = /"p" was created as text/;

const valuesOf = async (location, options) => (await readAll(location, options)).map(({ p }) => p);

describe('SQLite: decimals', () => {
  const db = useSqlite();
  const scratch = useScratch();
  const load = (values, options) =>
    copy(scratch.write('in.csv', `p\n${values.join('\n')}\n`), db.location('t'), options);
  const values = (options) => valuesOf(db.location('t'), options);

  it('are numbers to SQLite itself, and read back with their scale', async () => {
    assertWarnings(await load(['9.99', '100.00', '11.50']));
    assert.deepEqual(await db.query('SELECT max(p), min(p), round(sum(p), 2) FROM t'), [
      ['100', '9.99', '121.49'],
    ]);
    assert.deepEqual((await db.query('SELECT p FROM t ORDER BY p')).flat(), ['9.99', '11.5', '100']);
    assert.deepEqual(await values(), ['9.99', '100.00', '11.50']);
    assert.deepEqual(await values({ where: 'p > 20' }), ['100.00']);
  });

  for (const [given, declaration, back = given] of [
    [['1.5', '-2.25', '3'], 'DECIMAL'],
    [['1.0', '0.30000000000000004', '9223372036854775807.0'], 'DECIMAL_MIN_SCALE(1)'],
    [['0.00000010', '1000000000000000000000.00000000'], 'DECIMAL_MIN_SCALE(8)'],
    [['5', '1.50', '0.125'], 'DECIMAL_MIN_SCALE(2)', ['5.00', '1.50', '0.125']],
  ]) {
    it(`keep every digit of ${given.join(', ')} as numbers`, async () => {
      assertWarnings(await load(given));
      assert.deepEqual(await db.columns('t'), [['p', declaration]]);
      assert.deepEqual(await db.query("SELECT p FROM t WHERE typeof(p) NOT IN ('integer', 'real')"), []);
      assert.deepEqual(await values(), back);
    });
  }

  it('take more places later, and refuse a value that would lose digits', async () => {
    await load(['4.5']);
    await load(['2.25'], { mode: 'append' });
    await refuses(load([LONG], { mode: 'append' }), { code: 'BAD_VALUE', line: 2, message: /DECIMAL_TEXT/ });
    assert.deepEqual(await values(), ['4.5', '2.25']);
  });

  for (const mode of ['append', 'merge']) {
    it(`are text only in a column with a longer value, even the last of a stream, in ${mode} mode [long]`, async () => {
      const given = [...times(12_000, (at) => `${at}.500`), LONG];
      const model = { ...modelOf({ p: 'DECIMAL', q: 'DECIMAL' }), key: ['p'] };
      const records = given.map((p) => ({ p, q: '1.50' }));
      assertWarnings(await writeAll(db.location('t'), records, { model, mode }), AS_TEXT);
      assert.deepEqual((await db.query('SELECT p FROM t ORDER BY rowid')).flat(), given);
      assert.deepEqual(await db.query('SELECT DISTINCT typeof(p), typeof(q) FROM t'), [['text', 'real']]);
      assert.deepEqual(await db.query('PRAGMA integrity_check'), [['ok']]);
    });
  }

  it('have their final type for the SQL that runs after the load', async () => {
    await load(['1.50', LONG], { out: { after: 'CREATE TABLE u AS SELECT p FROM t' } });
    assert.deepEqual((await db.query('SELECT p FROM u')).flat(), ['1.50', LONG]);
  });

  it("keep the user's own type, and refuse what it would round", async () => {
    await refuses(load([LONG], { out: { types: { p: 'NUMERIC' } } }), { code: 'BAD_VALUE', line: 2 });
    assertWarnings(await load(['1.50'], { out: { types: { p: 'DECIMAL_TEXT' } } }));
    assert.deepEqual(await db.query('SELECT p FROM t'), [['1.50']]);
  });

  describe('in a DECIMAL_TEXT column', () => {
    beforeEach(() =>
      db.exec(`CREATE TABLE t (p DECIMAL_TEXT PRIMARY KEY, n INTEGER, note TEXT);
        INSERT INTO t VALUES ('-3', 0, 'p > 1'), ('9.99', 10, ''), ('100.00', 20, ''), ('${LONG}', 30, '')`),
    );

    it('are compared by value in a condition', async () => {
      for (const [where, expected] of [
        ['p > 20', ['100.00', LONG]],
        ['t."P" = 100', ['100.00']],
        ["'20' > p AND p >= -2.5", ['9.99']],
        ['p NOT BETWEEN 9 AND 1e3', ['-3', LONG]],
        ['p IN (-3.0, 12345678901234567.892)', ['-3']],
        [`(p = ${LONG}) -- p > 1`, [LONG]],
        ['p < n', ['-3', '9.99']],
        ['p * 2 > 30 AND n + p < 200', ['100.00']],
        ["note = 'p > 1' OR p LIKE '%.00'", ['-3', '100.00']],
      ])
        assert.deepEqual(new Set(await values({ where })), new Set(expected), where);
    });

    it('are matched by value as keys', async () => {
      await copy(scratch.write('in.csv', 'p,n\n100,1\n7.5,2\n7.50,3\n'), db.location('t'), { mode: 'merge' });
      await load(['9.990', '-3.0', LONG], { mode: 'delete' });
      assert.deepEqual(await db.query('SELECT p + 0, n FROM t ORDER BY n'), [
        ['100', '1'],
        ['7.5', '3'],
      ]);
    });
  });
});

describeEachDatabase('decimals into SQLite', (from) => {
  const to = useSqlite();

  it('are numbers, whatever precision they declare', async () => {
    const wide = from.family === 'postgres' ? 'numeric' : 'DECIMAL(38,2)';
    await from.exec(
      `CREATE TABLE t (p DECIMAL(5,2), q ${wide}); INSERT INTO t VALUES (9.99, 9.99), (11.50, 100.00)`,
    );
    assertWarnings(await copy(from.location('t'), to.location('u')));
    assert.deepEqual(await to.query('SELECT max(p), max(q) FROM u'), [['11.5', '100']]);
    assert.deepEqual((await readAll(to.location('u')))[1], { p: '11.50', q: '100.00' });
  });
});
