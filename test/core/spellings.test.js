import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import { copy, read } from 'windlass';
import { assertWarnings, refuses } from '../support/assertions.js';
import { byteByByte, decodeCsv, MANY, modelOf, readAll } from '../support/records.js';
import { useScratch } from '../support/scratch.js';
import { useSqlite } from '../support/sqlite.js';

function csvOf(cells, delimiter = ',') {
  return `k${delimiter}v\n${cells.map((cell) => `x${delimiter}"${cell}"\n`).join('')}`;
}

const typed = (type) => modelOf({ k: 'TEXT', v: type });
const valuesOf = (records) => records.map(({ v }) => String(v));

// prettier-ignore
const READ = [
  ['DECIMAL', ['1,234', '-0,5'], ['1.234', '-0.5']],
  ['DECIMAL', ['2,2', '15,16', '3,05'], ['2.2', '15.16', '3.05']],
  ['DECIMAL', ['2,2', '1.234,5'], ['2.2', '1234.5']],
  ['DECIMAL', ['2,2', '15,16'], ['2.2', '15.16'], ',', { decimal: ',' }],
  ['DECIMAL', ['2,2', '15,16'], ['2.2', '15.16'], '\t'],
  ['DECIMAL', ['101,102', '2,2'], ['101.102', '2.2'], ';'],
  ['DECIMAL', ['1,234', '1,234.50'], ['1234', '1234.50']],
  ['DECIMAL', ['1.200', '1.234,5'], ['1200', '1234.5'], ';'],
  ['DECIMAL', ['1.200', '2.5'], ['1.200', '2.5'], ';'],
  ['DECIMAL', ['1.200'], ['1.200']],
  ['DECIMAL', ['1.200'], ['1.200'], '\t'],
  ['DECIMAL', ['1.200'], ['1.200'], ';', { delimiter: ';' }],
  ['DECIMAL', ['1 234,5', '1\u202f000', '\u22122'], ['1234.5', '1000', '-2'], ';'],
  ['DECIMAL', ["1'234.50"], ['1234.50']],
  ['DECIMAL', ['1,234'], ['1.234'], ',', { decimal: ',' }],
  ['DECIMAL', ['1.23450E+03', '-2.5E-01'], ['1234.50', '-0.25']],
  ['LONG', ['1,234', '1,234,567'], ['1234', '1234567']],
  ['LONG', ['1,234'], ['1234'], ',', { thousands: ',' }],
  ['LONG', ['1.234'], ['1234'], ',', { thousands: '.' }],
  ['LONG', ['1 200', '3'], ['1200', '3']],
  ['LONG', [' 1', '2 '], ['1', '2']],
  ['BOOLEAN', ['TRUE', 'False'], ['true', 'false']],
  ['DATE', ['01/02/2020', '13/02/2020'], ['2020-02-01', '2020-02-13']],
  ['DATE', ['1/2/2020', '2/13/2020', '2020-05-06'], ['2020-01-02', '2020-02-13', '2020-05-06']],
  ['DATE', ['01.02.2020'], ['2020-02-01']],
  ['DATE', ['01/01/2020'], ['2020-01-01']],
  ['DATE', ['01/02/2020'], ['2020-01-02'], ',', { date: 'MM/dd/yyyy' }],
  ['DATE', ['2020/1/2', '2020年1月3日', '4 Jan 2020', '05-JAN-2020', 'Monday, January 6, 2020'], [2, 3, 4, 5, 6].map((day) => `2020-01-0${day}`)],
  ['DATETIME', ['1/2/2020 12:05 AM', '1/13/2020 1:05:09 pm'], ['2020-01-02 00:05:00', '2020-01-13 13:05:09']],
  ['DATETIME', ['01/02/2020 9:30'], ['2020-02-01 09:30:00'], ',', { date: 'dd/MM/yyyy' }],
];

// prettier-ignore
const IN_DOUBT = [
  ['DECIMAL', ['1,234'], /"1,234" could be "1.234" or "1234"; set the source option decimal: /],
  ['INT', ['1.000'], /"1.000" could be "1.000" or "1000"; set the source option decimal: /, ';'],
  ['DECIMAL', ['1.5', '2,5'], /"2,5" does not have the decimal mark of "1.5"/],
  ['DECIMAL', ['$5.00'], /has a unit/],
  ['DATE', ['01/02/2020'], /day or the month first; set the source option date: 'dd\/MM\/yyyy' or date: 'MM\/dd\/yyyy'/],
  ['DATE', ['13/02/2020', '02/14/2020'], /"02\/14\/2020" has the month first, unlike "13\/02\/2020"/],
  ['DATE', ['1/31/24'], /no century; set the source option date/],
];

const CODES = [
  ['007', '1'],
  ['007,5'],
  ['1.2.3'],
  ['1.2.13'],
  ['2024.1.15'],
  ['01-02'],
  ['01-02-03'],
  ['10-11-4711'],
  ['1,2,3'],
  ['+1 555 123 456'],
  ['030 123 456'],
  ['600 123 456', '600123457'],
  ['192.168.100.200'],
  ['1.23457E+15'],
  ['1', ' '],
];

describe('Numbers and dates as people spell them', () => {
  const scratch = useScratch();

  for (const [type, cells, values, delimiter, options] of READ) {
    it(`reads ${JSON.stringify([cells, delimiter, options].filter(Boolean))} as ${type}`, async () => {
      const csv = csvOf(cells, delimiter);
      const reader = read(scratch.write('in.csv', csv), options);
      assert.equal((await reader.describe()).columns[1].type, type);
      assert.deepEqual(valuesOf(await reader.toArray()), values);
      assert.deepEqual(
        valuesOf(await decodeCsv(byteByByte(csv), { ...options, model: typed(type) })),
        values,
      );
      assert.deepEqual(valuesOf(await decodeCsv(csv, { ...options, model: typed('TEXT') })), cells);
    });
  }

  for (const [type, cells, message, delimiter] of IN_DOUBT) {
    it(`refuses ${JSON.stringify(cells)} as ${type}, and guesses text with a warning`, async () => {
      const path = scratch.write('in.csv', csvOf(cells, delimiter));
      await refuses(readAll(path, { model: typed(type) }), { code: 'BAD_VALUE', column: 'v', message });
      const reader = read(path);
      assert.deepEqual(valuesOf(await reader.toArray()), cells);
      assert.match(reader.warnings.at(-1), /^column "v" was left as text/);
      assert.match(reader.warnings.at(-1), message);
    });
  }

  for (const cells of CODES) {
    it(`guesses text for ${JSON.stringify(cells)}`, async () => {
      const records = await decodeCsv(csvOf(cells));
      assert.deepEqual(
        records,
        cells.map((v) => ({ k: 'x', v })),
      );
    });
  }

  for (const [cells, delimiter] of [
    [['101,102', '2,2', '15,16']],
    [['7', '3,1']],
    [['101,102', '2,2', '15,16'], '\t'],
    [['101,102,103', '204,517']],
  ]) {
    it(`keeps the lists ${JSON.stringify([cells, delimiter])} as text`, async () => {
      const csv = csvOf(cells, delimiter);
      const reader = read(scratch.write('in.csv', csv));
      assert.deepEqual(valuesOf(await reader.toArray()), cells);
      assert.match(reader.warnings.at(-1), /^column "v" was left as text.*decimal: ','/);
      assert.deepEqual(valuesOf(await decodeCsv(byteByByte(csv))), cells);
    });
  }

  it('takes such a comma for a decimal one in a declared number, and no lesson from it', async () => {
    assert.deepEqual(valuesOf(await decodeCsv(csvOf(['2,2']), { model: typed('DECIMAL') })), ['2.2']);
    await refuses(decodeCsv('k,v\n"2,2","1,234"\n', { model: typed('DECIMAL') }), {
      message: /"1.234" or "1234"/,
    });
  });

  it('presumes no decimal point between semicolons beside smaller whole numbers', () =>
    refuses(decodeCsv('k;v\nx;850\ny;1.234\n', { model: typed('DECIMAL'), delimiter: ';' }), { line: 3 }));

  it('reads accounting signs, wide digits and a clock of twelve hours for a declared type only', async () => {
    const cells = ['(1,200.50)', '3-', '１２．５'];
    assert.deepEqual(valuesOf(await decodeCsv(csvOf(cells), { model: typed('DECIMAL') })), [
      '-1200.50',
      '-3',
      '12.5',
    ]);
    assert.deepEqual(valuesOf(await decodeCsv(csvOf(cells))), cells);
    assert.deepEqual(valuesOf(await decodeCsv(csvOf(['2:30 PM']), { model: typed('TIME') })), ['14:30:00']);
  });

  it('lets another column tell what a mark is, if it has that very mark', async () => {
    assert.deepEqual(await decodeCsv('a;b\n1,250;2,5\n'), [{ a: '1.250', b: '2.5' }]);
    assert.deepEqual(await decodeCsv('a;b\n1.250;1.002,5\n'), [{ a: 1250n, b: '1002.5' }]);
    assert.deepEqual(await decodeCsv('a\tb\n1.250\t2,5\n'), [{ a: '1.250', b: '2.5' }]);
    await refuses(decodeCsv('a\tb\n1.250\t2,5\n', { model: modelOf({ a: 'DECIMAL', b: 'DECIMAL' }) }), {
      column: 'a',
    });
  });

  it('presumes no decimal point in a whole number between semicolons', () =>
    refuses(decodeCsv('k;v\nx;1.000\n', { model: typed('INT'), delimiter: ';' }), { message: /decimal: / }));

  it('lets an option beat the values', async () => {
    const model = typed('DECIMAL');
    await refuses(decodeCsv(csvOf(['1.5']), { model, decimal: ',' }), {
      message: /does not fit decimal: ','/,
    });
    await refuses(decodeCsv(csvOf(['1,234.5']), { model, thousands: '' }), { code: 'BAD_VALUE' });
    await refuses(decodeCsv(csvOf(['13/01/2020']), { model: typed('DATE'), date: 'MM/dd/yyyy' }), {
      line: 2,
    });
    await refuses(decodeCsv('a\n', { decimal: ',', thousands: ',' }), { code: 'USAGE' });
  });

  describe('in a table', () => {
    const db = useSqlite();
    const late = `day;sum\n${'01/02/2020;1.000\n'.repeat(MANY)}13/02/2020;0,5\n`;
    const rowsOf = () => db.query('SELECT day, sum, count(*) FROM t GROUP BY 1, 2 ORDER BY 1');
    const expected = [
      ['2020-02-01', '1000', String(MANY)],
      ['2020-02-13', '0.5', '1'],
    ];

    it('settles a column by its last row, for a new table and then an existing one [long]', async () => {
      for (const path of [scratch.write('in.csv', late), scratch.write('in.csv.gz', gzipSync(late))]) {
        const summary = await copy(path, db.location('t'), { mode: 'truncate' });
        assert.deepEqual(await rowsOf(), expected);
        assertWarnings(
          summary,
          /delimiter/,
          /"day" was read as dates with the day first/,
          /"sum" .*thousands point/,
          /"sum" .*decimal comma/,
        );
      }
    });

    it('names the option where a stream does not tell in time', () =>
      refuses(decodeCsv(late, { model: modelOf({ day: 'DATE', sum: 'DECIMAL' }) }), {
        line: 2,
        message: /option date: /,
      }));

    it('looks ahead from a doubt that comes late [long]', async () => {
      const path = scratch.write(
        'in.csv',
        `v\n${'5\n'.repeat(MANY)}${'"1,000"\n'.repeat(MANY)}"1,000,000"\n`,
      );
      await copy(path, db.location('t'));
      assert.deepEqual(await db.query('SELECT sum(v) FROM t'), [[String(1005 * MANY + 1e6)]]);
    });

    it('keeps as text a column that contradicts itself late, or refuses it for a date [long]', async () => {
      const path = scratch.write('in.csv', `v\n${'13/02/2020\n'.repeat(MANY)}02/14/2020\n`);
      assertWarnings(await copy(path, db.location('t')), /"v" was left as text/);
      assert.deepEqual(await db.query('SELECT min(v), max(v) FROM t'), [['02/14/2020', '13/02/2020']]);
      await refuses(readAll(path, { model: modelOf({ v: 'DATE' }) }), { line: MANY + 2 });
    });
  });
});
