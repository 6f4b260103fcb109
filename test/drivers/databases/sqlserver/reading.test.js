import assert from 'node:assert/strict';
import { copy, read } from 'windlass';
import { refuses } from '../../../support/assertions.js';
import { useScratch } from '../../../support/scratch.js';
import { useTdsServer } from './tds-server.js';

const bytes = (hex) => Buffer.from(hex, 'hex');
const DIGITS = `${'9'.repeat(28)}.${'1'.repeat(10)}`;
const UUID = '6f9619ff-8b86-d011-b42d-00c04fc964ff';

/** A column's type, the type that is asked for, what the server then sends, and the record's value. */
// prettier-ignore
const VALUES = [
  ['decimal(38,10)', 'nvarchar(100)', DIGITS, DIGITS],
  ['money', 'varbinary(8)', bytes('7fffffffffffffff'), '922337203685477.5807'],
  ['money', 'varbinary(8)', bytes('8000000000000000'), '-922337203685477.5808'],
  ['smallmoney', 'varbinary(8)', bytes('ffffffff'), '-0.0001'],
  ['bigint', 'bigint', '9007199254740993', 9_007_199_254_740_993n],
  ['bit', 'bit', true, true],
  ['real', 'real', Math.fround(0.1), 0.1],
  ['float', 'float', 0.1 + 0.2, 0.1 + 0.2],
  ['time(7)', 'nvarchar(100)', '23:59:59.9999990', '23:59:59.999999'],
  ['datetime2(7)', 'nvarchar(100)', '0001-01-01 00:00:00.0000001', '0001-01-01 00:00:00.0000001'],
  ['datetimeoffset(7)', 'nvarchar(100)', '2024-01-01 08:00:00.1234567 +09:00', '2023-12-31T23:00:00.1234567Z'],
  ['datetime', 'datetime', new Date('1753-01-01T23:59:59.997Z'), '1753-01-01 23:59:59.997'],
  ['uniqueidentifier', 'nvarchar(100)', UUID.toUpperCase(), UUID],
  ['varchar(8000)', 'nvarchar(max)', '日本😀', '日本😀'],
  ['timestamp', 'varbinary(max)', bytes('00000000000007d1'), bytes('00000000000007d1')],
];

describe('SQL Server, as a scripted peer: reading', () => {
  const scratch = useScratch();
  const server = useTdsServer();
  const query = 'WITH a AS (SELECT * FROM t) SELECT * FROM a ORDER BY v';
  const save = (options) => copy(server.url(), scratch.path('out.csv'), { ...options, in: { query } });

  function serve(type, reply) {
    server.on(/describe_first_result_set/, { rows: [['v', type, null, null]] });
    server.on(/CONVERT\(money/, { rows: [[bytes('ffffffffffffcfc7'), bytes('ffffcfc7')]] });
    server.on(/RESULT SETS/, reply);
  }

  for (const [type, asked, sent, expected] of VALUES) {
    it(`reads ${type} as ${asked}`, async () => {
      serve(type, { rows: [[sent], [null]] });
      assert.deepEqual(await read(server.url(), { query }).toArray(), [{ v: expected }, { v: null }]);
      assert.deepEqual(server.sent(/RESULT SETS/), [
        { sql: `EXEC sys.sp_executesql @p0 WITH RESULT SETS ((c0 ${asked}))`, parameters: [query] },
      ]);
    });
  }

  it('reads many batches in order, at any batchGetUnit [long]', async () => {
    const rows = Array.from({ length: 5000 }, (_, at) => [String(at).padEnd(200, '.')]);
    serve('nvarchar(200)', { rows });
    for (const batchGetUnit of [undefined, 7]) {
      const records = await read(server.url(), { query, batchGetUnit }).toArray();
      assert.deepEqual(records.map(Object.values), rows);
    }
  });

  it('writes nothing if the query fails after its first rows', async () => {
    serve('int', { rows: [[1]], errors: [[8134, 'Divide by zero error encountered.']] });
    await refuses(save(), { code: 'DATABASE', message: /Divide by zero/ });
    assert.deepEqual(scratch.list(), []);
  });

  it('refuses what it cannot read exactly', async () => {
    serve('nvarchar(9)', { rows: [['a'], ['\ud83d']] });
    await refuses(save(), { code: 'BAD_VALUE', line: 2, column: 'v' });
    serve('sql_variant', {});
    await refuses(save(), { code: 'COLUMN_MISMATCH', message: /CAST/ });
    serve('money', {});
    server.on(/CONVERT\(money/, { rows: [[bytes('c7cfffffffffffff'), bytes('c7cfffff')]] });
    await refuses(save(), { code: 'DATABASE', message: /money cannot be read exactly/ });
  });
});
