import assert from 'node:assert/strict';
import { refuses } from '../support/assertions.js';
import { decodeCsv, modelOf } from '../support/records.js';

const UUID = '123e4567-e89b-12d3-a456-426614174000';

// prettier-ignore
const COLUMNS = [
  {
    column: { type: 'BOOLEAN' },
    reads: { TRUE: true, t: true, Yes: true, 1: true, False: false, F: false, no: false, 0: false },
    refused: ['2', 'maybe', 'tru'],
  },
  { column: { type: 'BOOLEAN' }, options: { true: 'ja', false: 'nein' }, reads: { ja: true, nein: false }, refused: ['true', '0'] },
  { column: { type: 'BYTE' }, reads: { '-128': -128, 127: 127 }, refused: ['128', '-129'] },
  { column: { type: 'SHORT' }, reads: { '-32768': -32768, 32767: 32767 }, refused: ['32768', '-32769'] },
  {
    column: { type: 'INT' },
    reads: { '+5': 5, '007': 7, ' 12 ': 12, '-0': 0, '3.00': 3, '1e3': 1000, '': null },
    refused: ['2147483648', '-2147483649', '1.5', '12abc', '1,000', '0x10', '-', 'NaN', '1e999999999'],
  },
  {
    column: { type: 'LONG' },
    reads: { '9007199254740995': 9007199254740995n, '-9223372036854775808': -(2n ** 63n) },
    refused: ['9223372036854775808', '-9223372036854775809'],
  },
  { column: { type: 'FLOAT' }, reads: { '1234567.5': 1234567.5, '2.50': 2.5 }, refused: ['16777217', '1e39', '1e-50'] },
  {
    column: { type: 'DOUBLE' },
    reads: { '0.10000000000000001': 0.1, '.5': 0.5, '1E3': 1000, '-0': -0, nan: NaN, '-inf': -Infinity, Infinity },
    refused: ['9007199254740993', '1e309', '1e-400', '1.2.3', '0x10', '1,500'],
  },
  {
    column: { type: 'DECIMAL' },
    reads: { '19.90': '19.90', '+.5': '0.5', '1.5e3': '1500', '1E-7': '0.0000001', '-0.00': '0.00', '007.10': '7.10' },
    refused: ['1,500', '$5', '.', '1e', '1e999999999'],
  },
  {
    column: { type: 'DECIMAL', precision: 5, scale: 2 },
    reads: { 1: '1.00', '1.5': '1.50', '1.500': '1.50', '-999.99': '-999.99' },
    refused: ['1.005', '1000', 'Infinity'],
  },
  { column: { type: 'TEXT', length: 3 }, reads: { abc: 'abc', '表😀é': '表😀é', ' a ': ' a ', '': '' }, refused: ['abcd', 'abc '] },
  { column: { type: 'JSON' }, reads: { '{"a": 1.0}': '{"a": 1.0}', null: 'null' }, refused: ['{a:1}', '[1,]', 'NaN'] },
  {
    column: { type: 'UUID' },
    reads: { [UUID.toUpperCase()]: UUID, [`{${UUID}}`]: UUID, [UUID.replaceAll('-', '')]: UUID },
    refused: [UUID.slice(1), UUID.replace('1', 'g')],
  },
  {
    column: { type: 'DATE' },
    reads: { '2000-02-29': '2000-02-29', '2024-03-10 00:00:00': '2024-03-10' },
    refused: ['2023-02-29', '1900-02-29', '2024-04-31', '2024-13-01', '0000-00-00', '2019-00-14', '10/03/2024', '2024-03-10x', '2024-03-10 02:30:00'],
  },
  {
    column: { type: 'TIME' },
    reads: { '02:30': '02:30:00', '02:30:00.500': '02:30:00.5', '02:30:00.000': '02:30:00' },
    refused: ['12:60:00', '12:00:60', '12:00:00+09', '2024-03-10'],
  },
  {
    column: { type: 'DATETIME' },
    reads: { '2024-03-10T02:30:00.120': '2024-03-10 02:30:00.12', '2024-03-10': '2024-03-10 00:00:00' },
    refused: ['2024-03-10 25:00:00', '2024-02-30 00:00:00', '2024-03-10T02:30:00Z', '02:30:00'],
  },
  {
    column: { type: 'DATETIME', scale: 3 },
    reads: { '2023-05-06 07:08:09.123000': '2023-05-06 07:08:09.123' },
    refused: ['2023-05-06 07:08:09.123456'],
  },
  {
    column: { type: 'DATETIME' },
    options: { zone: 'America/New_York' },
    reads: { '2024-07-01T12:00:00Z': '2024-07-01 08:00:00', '2024-03-10 02:30:00': '2024-03-10 02:30:00' },
    refused: [],
  },
  {
    column: { type: 'TIMESTAMPTZ' },
    reads: {
      '2020-01-01 00:00:01.5+09': '2019-12-31T15:00:01.5Z',
      '2024-02-28T23:00:00-05:30': '2024-02-29T04:30:00Z',
      '2024-03-10T07:30:00+0100': '2024-03-10T06:30:00Z',
      '1880-01-01 09:18:59+09:18:59': '1880-01-01T00:00:00Z',
    },
    refused: ['2024-03-10 02:30:00', '2024-03-10', '2024-03-10T02:30:00+99'],
  },
  {
    column: { type: 'TIMESTAMPTZ' },
    options: { zone: 'America/New_York' },
    reads: {
      '2024-03-10 01:59:59': '2024-03-10T06:59:59Z',
      '2024-03-10 03:00:00': '2024-03-10T07:00:00Z',
      '2024-11-03 01:30:00-04': '2024-11-03T05:30:00Z',
    },
    // The first never happened there, and the second happened twice.
    refused: ['2024-03-10 02:30:00', '2024-11-03 01:30:00'],
  },
  {
    column: { type: 'BINARY', length: 3 },
    reads: { '\\x00FF00': Buffer.of(0, 255, 0), '\\x': Buffer.alloc(0) },
    refused: ['00ff', '\\x0', '\\xzz', '\\x00000000'],
  },
];

const quote = (text) => `"${text.replaceAll('"', '""')}"`;

describe('Checks of values', () => {
  for (const { column, options, reads, refused } of COLUMNS) {
    const decodeCells = (cells) =>
      decodeCsv(['v', ...cells.map(quote)].join('\n'), { ...options, model: modelOf({ v: column }) });

    describe(JSON.stringify({ ...column, ...options }), () => {
      it('reads its spellings', async () => {
        assert.deepEqual(
          await decodeCells(Object.keys(reads)),
          Object.values(reads).map((v) => ({ v })),
        );
      });

      for (const value of refused) {
        it(`refuses ${value}`, () =>
          refuses(decodeCells([value]), { code: 'BAD_VALUE', line: 2, column: 'v', value }));
      }
    });
  }

  it('refuses NULL in a column that is not nullable', () =>
    refuses(
      decodeCsv('a,v\n1,x\n2,\n', { model: modelOf({ a: 'INT', v: { type: 'TEXT', nullable: false } }) }),
      {
        code: 'BAD_VALUE',
        line: 3,
        column: 'v',
      },
    ));

  it('reports the first bad row, whichever column it is in', () =>
    refuses(decodeCsv('a,b\n1,x\ny,2\n', { model: modelOf({ a: 'INT', b: 'INT' }) }), {
      line: 2,
      column: 'b',
    }));

  it('keeps a message short, and free of terminal controls', () =>
    refuses(decodeCsv(`v\n"\u001b[2J\n${'x'.repeat(5000)}"`, { model: modelOf({ v: 'INT' }) }), {
      message: /^\P{Cc}{1,250}$/u,
    }));
});
