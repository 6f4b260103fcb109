import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { copy, read } from 'windlass';
import { holdsFor, records } from '../../../support/arbitraries.js';
import { assertCounts, assertWarnings, refuses } from '../../../support/assertions.js';
import {
  describeQuickOn,
  describeEachPair,
  READ_METHODS,
  WRITE_METHODS,
  withoutLongDecimals,
} from '../../../support/databases.js';
import { assertSucceeded, runCopy } from '../../../support/processes.js';
import { encodeCsv, modelOf, readAll, times, writeAll } from '../../../support/records.js';
import { columnFor, EVERY_TYPE, EXTREMES, TYPES, withFloatsRounded } from '../../../support/samples.js';
import { useScratch } from '../../../support/scratch.js';

const declarations = (db) => TYPES.map((type) => [columnFor(type), db.types[type]]);

function createEveryType(db) {
  return db.exec(
    `CREATE TABLE t (${declarations(db)
      .map(([name, type]) => `${name} ${db.isMariaDb && name === 'a_json' ? 'json' : type}`)
      .join(', ')})`,
  );
}

async function assertHoldsExtremes(db, table) {
  assert.deepEqual(await db.columns(table), declarations(db));
  assert.deepEqual(
    await db.stored(`SELECT * FROM ${table}`, TYPES),
    asStoredBy(db, EXTREMES).map(Object.values),
  );
}

function asStoredBy(db, written) {
  function kept(value) {
    if (!Number.isFinite(value)) return db.holdsNonFinite ? value : null;
    return value === 0 && !db.keepsNegativeZero ? 0 : value;
  }
  return written.map((record) => ({
    ...record,
    a_float: kept(record.a_float),
    a_double: kept(record.a_double),
  }));
}

const AS_NULL = { nonFinite: 'null' };
const NON_FINITE_WARNINGS = [/"a_float".*NULL.*3 values/, /"a_double".*NULL.*3 values/];

describeQuickOn(['SQLite', 'PgBouncer', 'MySQL'], 'types', (db) => {
  const scratch = useScratch();

  for (const [method, given] of Object.entries(WRITE_METHODS)) {
    const out = { ...given, ...AS_NULL };
    describe(`written ${method}`, () => {
      it('creates a table with the extremes of every type', async () => {
        assertCounts(
          await writeAll(db.location('t'), EXTREMES, { ...out, model: EVERY_TYPE }),
          EXTREMES.length,
        );
        await assertHoldsExtremes(db, 't');
      });

      it('takes the types of records from an existing table', async () => {
        await createEveryType(db);
        await writeAll(db.location('t'), EXTREMES, out);
        await assertHoldsExtremes(db, 't');
      });

      it('takes the types of CSV from an existing table', async () => {
        await createEveryType(db);
        const source = scratch.write('in.csv', await encodeCsv(EXTREMES, { model: EVERY_TYPE }));
        assertWarnings(
          await copy(source, db.location('t'), { in: { keepEmpty: true }, out }),
          ...(db.holdsNonFinite ? [] : NON_FINITE_WARNINGS),
        );
        await assertHoldsExtremes(db, 't');
      });

      it('[long] gives back any records', () =>
        holdsFor([records, fc.constantFrom(...Object.values(READ_METHODS))], 15, async (written, options) => {
          await writeAll(db.location('t'), written, { ...out, model: EVERY_TYPE, mode: 'truncate' });
          assert.deepEqual(
            withFloatsRounded(await readAll(db.location('t'), options)),
            asStoredBy(db, written),
          );
        }));

      it(`${db.holdsNul ? 'keeps' : 'refuses'} NUL in text`, async () => {
        await db.exec('CREATE TABLE t (v TEXT)');
        const loading = copy(scratch.write('in.csv', 'v\nok\nleft\0right\n'), db.location('t'), { out });
        await (db.holdsNul ? loading : refuses(loading, { code: 'BAD_VALUE', line: 3, column: 'v' }));
        assert.deepEqual(
          await readAll(db.location('t')),
          db.holdsNul ? [{ v: 'ok' }, { v: 'left\0right' }] : [],
        );
      });

      for (const [declaration, value, rounded] of [
        ['DECIMAL(5,2)', '1.005', '1.01'],
        [
          db.family === 'mysql' ? 'DATETIME(3)' : 'TIMESTAMP(3)',
          '2023-05-06 07:08:09.123999',
          '2023-05-06 07:08:09.124',
        ],
      ]) {
        it(`rounds ${value} into ${declaration} only on request`, async () => {
          await db.exec(`CREATE TABLE t (v ${declaration})`);
          const source = scratch.write('in.csv', `v\n${value}\n`);
          await refuses(copy(source, db.location('t'), { out }), {
            code: 'BAD_VALUE',
            line: 2,
            column: 'v',
            value,
          });
          const { warnings } = await copy(source, db.location('t'), { out: { ...out, round: true } });
          assert.match(warnings.join(), /"v".*rounded.*1 value/);
          assert.deepEqual(await db.query('SELECT v FROM t'), [[rounded]]);
        });
      }
    });
  }

  for (const [method, options] of Object.entries(READ_METHODS)) {
    it(`reads the extremes of every type ${method}, as records and as CSV`, async () => {
      await writeAll(db.location('t'), EXTREMES, { ...AS_NULL, model: EVERY_TYPE });
      const expected = asStoredBy(db, EXTREMES);
      assert.deepEqual(await readAll(db.location('t'), options), expected);
      await copy(db.location('t'), scratch.path('out.csv'), { in: options });
      assert.equal(scratch.read('out.csv'), String(await encodeCsv(expected, { model: EVERY_TYPE })));
    });
  }

  it(`${db.holdsNonFinite ? 'keeps' : 'refuses'} NaN and the infinities`, async () => {
    await db.exec(`CREATE TABLE t (v ${db.types.DOUBLE})`);
    for (const value of ['NaN', '-Infinity']) {
      const loading = copy(scratch.write('in.csv', `v\n${value}\n`), db.location('t'), { mode: 'append' });
      await (db.holdsNonFinite
        ? loading
        : refuses(loading, {
            code: 'BAD_VALUE',
            line: 2,
            value,
            message: /target option nonFinite: 'null'/,
          }));
    }
    assert.deepEqual(
      await db.stored('SELECT v FROM t', ['DOUBLE']),
      db.holdsNonFinite ? [[NaN], [-Infinity]] : [],
    );
  });

  it('creates columns for the guessed types of CSV', async () => {
    const csv = 'a,b,c,d,e,f\ntrue,9007199254740995,19.90,2024-03-10,2024-03-10T07:30:00Z,007\n';
    await copy(scratch.write('in.csv', csv), db.location('t'));
    const { model, rows } = await described(db.location('t'));
    assert.deepEqual(model, ['BOOLEAN', 'LONG', 'DECIMAL', 'DATE', 'TIMESTAMPTZ', 'TEXT']);
    assert.deepEqual(rows, [[true, 9007199254740995n, '19.90', '2024-03-10', '2024-03-10T07:30:00Z', '007']]);
  });

  it('creates columns for the JavaScript values of records', async () => {
    const binary = Buffer.of(0, 255, 0);
    await writeAll(db.location('t'), [{ a: true, b: 1, c: 2n, d: '3', e: new Date(0), f: binary }]);
    const { model, rows } = await described(db.location('t'));
    assert.deepEqual(model, ['BOOLEAN', 'DOUBLE', 'LONG', 'TEXT', 'TIMESTAMPTZ', 'BINARY']);
    assert.deepEqual(rows, [[true, 1, 2n, '3', '1970-01-01T00:00:00Z', binary]]);
  });

  it("[long] keeps wall-clock times that the client's zone skips or repeats", async () => {
    const csv = 'v\n2024-03-10 02:30:00\n2024-11-03 01:30:00\n';
    const env = { TZ: 'America/New_York' };
    assertSucceeded(await runCopy(['-', db.location('t')], scratch, { env, input: csv }));
    assert.deepEqual(await db.stored('SELECT v FROM t', ['DATETIME']), [
      ['2024-03-10 02:30:00'],
      ['2024-11-03 01:30:00'],
    ]);
    assert.equal((await runCopy([db.location('t'), '-'], scratch, { env })).stdout, csv);
  });

  it('turns wall-clock times into instants only in a named zone', async () => {
    await db.exec(`CREATE TABLE wall (v ${db.types.DATETIME}); CREATE TABLE t (v ${db.types.TIMESTAMPTZ});
      INSERT INTO wall VALUES ('2024-07-01 08:00:00')`);
    await refuses(copy(db.location('wall'), db.location('t')), {
      code: 'BAD_VALUE',
      line: 1,
      message: /zone/,
    });
    await copy(db.location('wall'), db.location('t'), { out: { zone: 'America/New_York' } });
    assert.deepEqual(await db.stored('SELECT v FROM t', ['TIMESTAMPTZ']), [['2024-07-01T12:00:00Z']]);
  });

  for (const columns of ['v', 'v, v AS w']) {
    it(`tells NULL, empty text, "NULL" and a space apart through CSV of ${columns}`, async () => {
      await db.exec("CREATE TABLE t (v TEXT); INSERT INTO t VALUES (NULL), (''), ('NULL'), (' '), (NULL)");
      await copy(db.location(), scratch.path('out.csv'), { query: `SELECT ${columns} FROM t` });
      await copy(scratch.path('out.csv'), db.location('back'), { in: { keepEmpty: true } });
      assert.deepEqual(await db.query('SELECT * FROM back'), await db.query(`SELECT ${columns} FROM t`));
    });
  }
});

async function described(location) {
  const reader = read(location);
  const { columns } = await reader.describe();
  return { model: columns.map(({ type }) => type), rows: (await reader.toArray()).map(Object.values) };
}

describeEachPair('Types', (from, to) => {
  it('keep their extremes', async () => {
    await writeAll(from.location('t'), EXTREMES, { ...AS_NULL, model: EVERY_TYPE });
    const warnings = from.holdsNonFinite && !to.holdsNonFinite ? NON_FINITE_WARNINGS : [];
    const summary = await copy(from.location('t'), to.location('copied'), { out: AS_NULL });
    assertWarnings({ warnings: withoutLongDecimals(summary.warnings, to) }, ...warnings);
    assert.deepEqual(
      await to.stored('SELECT * FROM copied', TYPES),
      asStoredBy(to, asStoredBy(from, EXTREMES)).map(Object.values),
    );
  });

  it("keep a decimal's declared precision, whatever its first rows hold", async () => {
    const values = [...times(2000, String), '0.000000000123', '12345678901234567.891'].map((v) => ({ v }));
    const model = modelOf({ v: { type: 'DECIMAL', precision: 38, scale: 12 } });
    await writeAll(from.location('t'), values, { model });
    await copy(from.location('t'), to.location('copied'));
    assert.deepEqual(await to.columns('copied'), [['v', to.types.DECIMAL]]);
    assert.deepEqual((await readAll(to.location('copied'))).slice(-3), [
      { v: '2000.000000000000' },
      { v: '0.000000000123' },
      { v: '12345678901234567.891000000000' },
    ]);
  });

  it('are checked against a narrower column, by row', async () => {
    await from.exec(`CREATE TABLE t (v ${from.types.LONG}); INSERT INTO t VALUES (1), (32768)`);
    await to.exec(`CREATE TABLE narrow (v ${to.types.SHORT})`);
    const expected = { code: 'BAD_VALUE', line: 2, column: 'v', value: '32768' };
    await refuses(copy(from.location('t'), to.location('narrow')), expected);
    assert.deepEqual(await to.query('SELECT v FROM narrow'), []);
  });
});
