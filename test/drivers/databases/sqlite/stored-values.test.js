import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { assertWarnings, refuses } from '../../../support/assertions.js';
import { describeEachDatabase } from '../../../support/databases.js';
import { modelOf, readAll } from '../../../support/records.js';
import { useScratch } from '../../../support/scratch.js';
import { useSqlite } from '../../../support/sqlite.js';

const UUID = '123e4567-e89b-12d3-a456-426614174000';

/** A declaration, two literals, and the values that they are read as. */
// prettier-ignore
const FILLED = [
  ['DATETIME', '1700000000', '1700000000123', 1700000000n, 1700000000123n],
  ['DATE', '2460314.5', '2460315.25', 2460314.5, 2460315.25],
  ['DATE', "'2024-01-04'", "'2024/1/5'", '2024-01-04', '2024/1/5'],
  ['TIMESTAMP', "'2024-01-04 10:00:00'", '1700000000', '2024-01-04 10:00:00', '1700000000'],
  ['BOOLEAN', '1', '-1', 1n, -1n],
  ['BOOLEAN', "'Y'", "'N'", 'Y', 'N'],
  ['JSON', "'{}'", "'none'", '{}', 'none'],
  ['DATE', "'2024-01-04'", "'2024-01-05 10:00:00'", '2024-01-04 00:00:00', '2024-01-05 10:00:00'],
  ['DATETIME', "'2024-01-04T10:00:00.000Z'", "'2024-01-04 10:00:00+09:00'", '2024-01-04T10:00:00Z', '2024-01-04T01:00:00Z'],
  ['DATETIME(0)', "'2024-01-04 10:00'", "'2024-01-04 10:00:00.25'", '2024-01-04 10:00:00', '2024-01-04 10:00:00.25'],
  ['VARCHAR(3)', "'abc'", "'abcdef'", 'abc', 'abcdef'],
  ['TINYINT', '1', '70000', 1n, 70000n],
  ['DECIMAL(3,1)', '1.25', '1234', 1.25, 1234],
  ['BOOLEAN', "'t'", '0', true, false],
  ['TEXT', "'a'", "x'6869'", 'a', 'hi'],
  ['UUID', `x'${UUID.replaceAll('-', '')}'`, `'${UUID.toUpperCase()}'`, UUID, UUID],
];

describeEachDatabase('a table created from SQLite', (to) => {
  const from = useSqlite();

  it('fits what is stored, whatever is declared', async () => {
    const list = (part) => FILLED.map(part).join(', ');
    await from.exec(`CREATE TABLE t (${list(([type], at) => `c${at} ${type}`)});
      INSERT INTO t VALUES (${list((column) => column[1])}), (${list((column) => column[2])})`);
    const { warnings } = await copy(from.location('t'), to.location('u'));
    assert.deepEqual(
      warnings.map((warning) => /^column "c(\d+)" was read as the (\w+) that it holds/.exec(warning)?.[2]),
      ['LONG', 'DOUBLE', 'TEXT', 'TEXT', 'LONG', 'TEXT', 'TEXT'],
    );
    const rows = (await readAll(to.location('u'))).map(Object.values);
    FILLED.forEach(([type, , , ...values], at) => {
      const stored = rows.map((row) => (type.startsWith('DECIMAL') ? Number(row[at]) : row[at]));
      assert.deepEqual(stored, values, type);
    });
  });
});

describe('SQLite: stored values', () => {
  const db = useSqlite();
  const scratch = useScratch();

  it('leave a date column its type if one is only blank or not in the calendar', async () => {
    await db.exec("CREATE TABLE t (d DATE); INSERT INTO t VALUES ('2024-01-04'), (''), ('0000-00-00')");
    await refuses(copy(db.location('t'), db.location('u')), { line: 3, message: /invalidDates: 'null'/ });
    await copy(db.location('t'), db.location('u'), { in: { invalidDates: 'null' } });
    assert.deepEqual(await db.columns('u'), [['d', 'DATE']]);
  });

  it("are read as a model's type says", async () => {
    await db.exec('CREATE TABLE t (v BOOLEAN); INSERT INTO t VALUES (1), (0)');
    assert.deepEqual(await readAll(db.location('t'), { model: modelOf({ v: 'INT' }) }), [{ v: 1 }, { v: 0 }]);
  });

  it('are typed alike in every split [long]', async () => {
    await db.exec(
      "CREATE TABLE t (d DATE); INSERT INTO t VALUES ('2024-01-04'), ('2024-01-05'), ('2024/1/6')",
    );
    await copy(db.location('t'), scratch.path('out.csv'), { parallel: 2, splitBytes: 8 });
    assert.equal(scratch.read('out.csv'), 'd\n2024-01-04\n2024-01-05\n2024/1/6\n');
  });

  it('refuse a blob that is not text in a text column, unless read as stored', async () => {
    await db.exec("CREATE TABLE t (v TEXT); INSERT INTO t VALUES (x'ff00')");
    await refuses(readAll(db.location('t')), { code: 'BAD_VALUE', message: /blob.*asStored: true/ });
    assert.deepEqual(await readAll(db.location('t'), { asStored: true }), [{ v: Buffer.of(255, 0) }]);
  });

  it('of several kinds are read as text, with a warning', async () => {
    await db.exec("CREATE TABLE t (v); INSERT INTO t VALUES (1), ('a'), (x'6869')");
    assertWarnings(await copy(db.location('t'), scratch.path('out.csv')), /several kinds/);
    assert.equal(scratch.read('out.csv'), 'v\n1\na\nhi\n');
  });

  it('are found by a merge in any spelling of a time or a UUID', async () => {
    await db.exec(`CREATE TABLE t (at DATETIME, id UUID, n INTEGER, PRIMARY KEY (at, id));
      INSERT INTO t VALUES ('2024-01-04T10:00:00', '${UUID}', 0), ('2024-01-05 10:00:00', '${UUID.toUpperCase()}', 0),
        ('2024-01-06 10:00:00.000000', '${UUID}', 0)`);
    const rows = [4, 5, 6, 7].map((day) => `2024-01-0${day} 10:00:00,${UUID},${day}\n`);
    await copy(scratch.write('in.csv', `at,id,n\n${rows.join('')}`), db.location('t'), { mode: 'merge' });
    assert.deepEqual((await db.query('SELECT n FROM t ORDER BY n')).flat(), ['4', '5', '6', '7']);
  });
});
