import assert from 'node:assert/strict';
import { copy, read } from 'windlass';
import { assertWarnings, refuses } from '../../../support/assertions.js';
import { describeEachPair, withoutLongDecimals } from '../../../support/databases.js';
import { readAll, times } from '../../../support/records.js';

const UUID = '123e4567-e89b-12d3-a456-426614174000';
const POINT = '000000000101000000000000000000f03f0000000000000040';

/** For each family: a declaration, a literal, and the text that every database must give back. */
// prettier-ignore
const OWN_TYPES = {
  sqlserver: [
    ['tinyint', '255', '255'],
    ['money', '922337203685477.5807', '922337203685477.5807'],
    ['decimal(38,0)', '9'.repeat(38), '9'.repeat(38)],
    ['datetime', "'2024-02-29T23:59:59.997'", '2024-02-29 23:59:59.997'],
    ['varchar(9) COLLATE Japanese_CI_AS', "N'日本'", '日本'],
  ],
  oracle: [
    ['NUMBER(38,30)', '1/3', `0.${'3'.repeat(30)}`],
    ['NUMBER(18)', '9007199254740993', '9007199254740993'],
    ['DATE', "DATE '0001-01-01' + 0.5", '0001-01-01 12:00:00'],
    ['NVARCHAR2(3)', "UNISTR('\\8868')", '表'],
    ['RAW(2)', "HEXTORAW('00ff')", '00ff'],
  ],
  sqlite: [
    ['', "'007'", '007'],
    ['NUMERIC(20)', '9007199254740993', '9007199254740993'],
    ['REAL', '0.30000000000000004', '0.30000000000000004'],
    ['JSON_TEXT', `'{"a":1e400,"a":2}'`, '{"a":1e400,"a":2}'],
    ['BLOB', "x'00ff5c4e'", '00ff5c4e'],
  ],
  postgres: [
    ['jsonb', `'{"a": 9007199254740993, "b": "é😀\\n"}'`, '{"a": 9007199254740993, "b": "é😀\\n"}'],
    ['uuid', `'${UUID}'`, UUID],
    ['bit(3)', "B'010'", '010'],
    ['varbit(70)', `B'${'01'.repeat(35)}'`, '01'.repeat(35)],
    ['mood', "'so so'", 'so so'],
    ['text[]', `ARRAY['a"b', NULL, 'c\\']`, '{"a\\"b",NULL,"c\\\\"}'],
    ['int[][]', "'[0:0][1:2]={{1,2}}'", '[0:0][1:2]={{1,2}}'],
    ['interval', "'-1 year 2 days -00:00:00.000001'", /^(?:-1 years \+2 days -00:00:00.000001|P-1Y2DT-0.000001S)$/],
    ['time', "'24:00:00'", '24:00:00'],
    ['timetz', "'23:59:59.999999-15:59'", '23:59:59.999999-15:59'],
    ['char(4)', "'a'", 'a   '],
    ['numeric(3,-2)', '99900', '99900'],
    ['numeric(2,5)', '0.00099', '0.00099'],
    ['numeric(65,30)', `${'9'.repeat(35)}.${'9'.repeat(30)}`, `${'9'.repeat(35)}.${'9'.repeat(30)}`],
    ['inet', "'::1/64'", '::1/64'],
    ['int4range', "'[1,5)'", '[1,5)'],
    ['real', "'3.4028235e38'", '3.4028235e+38'],
  ],
  mysql: [
    ['tinyint unsigned', '255', '255'],
    ['smallint unsigned', '50000', '50000'],
    ['mediumint', '-8388608', '-8388608'],
    ['int unsigned', '4000000000', '4000000000'],
    ['int(5) zerofill', '42', '42'],
    ['bigint unsigned', '18446744073709551614', '18446744073709551614'],
    ['decimal(5,2) zerofill', '1.5', '1.50'],
    ['decimal(65,0)', `-${'9'.repeat(65)}`, `-${'9'.repeat(65)}`],
    ['float', '1234567.5', '1234567.5'],
    ['float', '1e-45', '1e-45'],
    ['float(7,2)', '12345.67', '12345.67'],
    ['double(20,4)', '0.1', '0.1'],
    ['bit(1)', '1', 'true'],
    ['bit(64)', '0x8000000000000001', `1${'0'.repeat(62)}1`],
    ["enum('2','1','it''s','a\\\\b')", "'1'", '1'],
    ["enum('2','1','it''s','a\\\\b')", "'a\\\\b'", 'a\\b'],
    ["enum('😀','x') CHARACTER SET utf8mb4", "'😀'", '😀'],
    ["set('a','b','c')", "'c,a'", 'a,c'],
    ["set('a')", "''", ''],
    ['year', '2155', '2155'],
    ['json', `'{"a": 18446744073709551615}'`, '{"a": 18446744073709551615}'],
    ['binary(3)', "x'00ff'", '00ff00'],
    ['point', 'point(1, 2)', POINT],
    ['varchar(3) CHARACTER SET latin1', "'é€ '", 'é€ '],
    ['varchar(2) CHARACTER SET cp932', "'表能'", '表能'],
    ['timestamp(6) NULL', "'2038-01-19 03:14:07.999999'", '2038-01-19T03:14:07.999999Z'],
  ],
};

/** Values that only some families hold. The others must refuse them. */
// prettier-ignore
const UNCOMMON = {
  sqlserver: [],
  oracle: [['TIMESTAMP(9)', "TIMESTAMP '2024-01-01 00:00:00.123456789'", '2024-01-01 00:00:00.123456789', ['sqlite', 'oracle']]],
  sqlite: [['DATETIME', "'2024-01-01 00:00:00.123456789'", '2024-01-01 00:00:00.123456789', ['sqlite']]],
  postgres: [
    ['date', "'infinity'", 'infinity', ['sqlite', 'postgres']],
    ['timestamp', "'10000-01-01'", '10000-01-01 00:00:00', ['sqlite', 'postgres']],
    ['numeric', '1e-31', `0.${'0'.repeat(30)}1`, ['sqlite', 'postgres']],
    ['numeric(70,0)', '1e69', `1${'0'.repeat(69)}`, ['sqlite', 'postgres']],
  ],
  mysql: [
    ['time(6)', "'-00:00:00.000001'", '-00:00:00.000001', ['sqlite', 'mysql']],
    ['time', "'838:59:59'", '838:59:59', ['sqlite', 'mysql']],
    ['time', "'-838:59:59'", '-838:59:59', ['sqlite', 'mysql']],
  ],
};

const textOf = (value) => (Buffer.isBuffer(value) ? value.toString('hex') : String(value));

describeEachPair('A created table', (from, to) => {
  const copied = (options) => copy(from.location('t'), to.location('copied'), options);
  const texts = async () => (await readAll(to.location('copied'))).flatMap(Object.values).map(textOf);
  const create = (columns) =>
    from.exec(`CREATE TABLE t (${columns.map(([type], at) => `c${at} ${type}`).join(', ')});
      INSERT INTO t VALUES (${columns.map(([, literal]) => literal).join(', ')})`);

  async function described() {
    const reader = read(to.location('copied'));
    const { columns, key } = await reader.describe();
    reader.destroy();
    return {
      columns: columns.map(({ type, length, precision, scale, nullable }) =>
        [type, length, precision, scale, nullable === false ? 'NOT NULL' : undefined]
          .filter((part) => part !== undefined)
          .join(' '),
      ),
      key,
    };
  }

  it('keeps lengths, precision, NOT NULL and the key', async () => {
    await from.exec(`CREATE TABLE t (a ${from.types.SHORT} NOT NULL, b VARCHAR(7) NOT NULL, c DECIMAL(9,3) NOT NULL,
      d ${from.family === 'mysql' ? 'DATETIME' : 'TIMESTAMP'}(3), e TIME(0), PRIMARY KEY (b, a))`);
    await copied();
    assert.deepEqual(await described(), {
      columns: ['SHORT NOT NULL', 'TEXT 7 NOT NULL', 'DECIMAL 9 3 NOT NULL', 'DATETIME 3', 'TIME 0'],
      key: ['b', 'a'],
    });
  });

  it("takes a user's type for a column, and checks the values against it", async () => {
    await create([
      ['VARCHAR(20)', "'1.25'"],
      [from.types.TEXT, "'表'"],
    ]);
    await refuses(copied({ out: { types: { c0: 'DECIMAL(4,1)' } } }), { code: 'BAD_VALUE', column: 'c0' });
    await refuses(copied({ out: { types: { c9: 'TEXT' } } }), { code: 'COLUMN_MISMATCH' });
    await copied({ out: { types: { C0: 'DECIMAL(4,2)', c1: 'VARCHAR(1)' } } });
    assert.deepEqual((await described()).columns, ['DECIMAL 4 2', 'TEXT 1']);
    assert.deepEqual(await texts(), ['1.25', '表']);
  });

  it("holds the extremes of the source's own types", async () => {
    const columns = OWN_TYPES[from.family];
    if (from.family === 'postgres') await from.exec("CREATE TYPE mood AS ENUM ('so so')");
    await create(columns);
    for (const out of [{}, { batchPutUnit: 1 }, { mode: 'merge', key: ['c1'] }]) {
      const { warnings } = await copied({ mode: out.mode ?? 'truncate', out });
      assertWarnings({ warnings: withoutLongDecimals(warnings, to) });
      const stored = await texts();
      columns.forEach(([type, , text], at) =>
        assert[text instanceof RegExp ? 'match' : 'equal'](stored[at], text, `${type}: ${stored[at]}`),
      );
      assert.equal(stored.length, columns.length);
    }
  });

  it('holds or refuses what not every database holds', async () => {
    for (const [type, literal, text, holders] of UNCOMMON[from.family]) {
      await create([[type, literal]]);
      if (holders.includes(to.family)) {
        await copied();
        assert.deepEqual(await texts(), [text]);
        await to.exec('DROP TABLE copied');
      } else await refuses(copied(), { code: 'BAD_VALUE', line: 1, column: 'c0' });
      await from.exec('DROP TABLE t');
    }
  });

  it('tells apart keys that differ in case, accents or trailing spaces', async () => {
    const exact = from.isMariaDb ? 'utf8mb4_nopad_bin' : 'utf8mb4_0900_bin';
    await from.exec(`CREATE TABLE t (k ${from.family === 'mysql' ? `VARCHAR(9) COLLATE ${exact}` : 'TEXT'} PRIMARY KEY);
      INSERT INTO t VALUES ('a'), ('A'), ('á'), ('a ')`);
    await copied();
    assertWarnings(await copied({ mode: 'merge' }));
    assert.deepEqual((await texts()).toSorted(), ['A', 'a', 'a ', 'á']);
  });

  if (from.family !== 'mysql') {
    it('holds more, and longer, columns than fit in a row or key of MySQL', async () => {
      const lengths = [2000, ...times(60, () => 60), ...times(5, () => 5000)];
      await create(lengths.map((length, at) => [`VARCHAR(${length})`, `'${'😀'.repeat(at ? length : 9)}'`]));
      await copied({ key: ['c0', 'c1'] });
      assert.deepEqual(await readAll(to.location('copied')), await readAll(from.location('t')));
    });
  }

  if (from.family === 'mysql' && to.family === 'postgres') {
    it('widens unsigned integers', async () => {
      await create(
        ['smallint unsigned', 'int unsigned', 'bigint unsigned', 'float'].map((type) => [type, '1']),
      );
      await copied();
      assert.deepEqual(
        (await to.columns('copied')).map(([, type]) => type),
        ['integer', 'bigint', 'numeric(20,0)', 'real'],
      );
    });
  }

  if (from.family === 'mysql') {
    it('gets no invented date', async () => {
      await from.exec(`CREATE TABLE t (d DATE NOT NULL, dt DATETIME(3), ts TIMESTAMP NULL);
        INSERT INTO t VALUES ('2019-01-14', NULL, NULL), ('0000-00-00', '0000-00-00', '0000-00-00'), ('2019-00-14', '2019-01-00 01:02:03', NULL)`);
      await refuses(copied(), {
        code: 'BAD_VALUE',
        line: 2,
        column: 'd',
        value: '0000-00-00',
        message: /invalidDates: 'null'/,
      });
      assertWarnings(
        await copied({ in: { invalidDates: 'null' } }),
        /"d".*2 values/,
        /"dt".*2 values/,
        /"ts".*1 value/,
      );
      assert.deepEqual(await texts(), ['2019-01-14', ...times(8, () => 'null')]);
    });
  }
});
