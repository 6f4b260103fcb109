import assert from 'node:assert/strict';
import { sqlserver } from '../../../../dist/drivers/databases/sqlserver/index.js';
import { columnOf } from '../../../../dist/drivers/databases/sqlserver/types.js';

const { dialect } = sqlserver.ddl;

describe("SQL Server's SQL", () => {
  it('keeps names and text whole', () => {
    assert.equal(dialect.quote('a]b'), '[a]]b]');
    assert.equal(dialect.literal("it's\\\n$1"), "N'it''s\\\\\n\n$1'");
  });

  it('limits only a plain SELECT', () => {
    assert.equal(dialect.limit('select distinct a from t', 3), 'select distinct TOP (3) a from t');
    for (const query of [
      'SELECT TOP 1 a FROM t',
      'SELECT 1 UNION SELECT 2',
      'SELECT /**/ ALL 1',
      'EXEC report',
    ])
      assert.equal(dialect.limit(query, 3), query);
  });

  it("does not round a window's start to the minutes of a smalldatetime", () => {
    const { literalOf } = dialect.ordering(columnOf('at', 'smalldatetime'));
    assert.equal(literalOf('2024-03-01 10:00:20'), "CONVERT(datetime2, N'2024-03-01 10:00:20')");
  });

  it("stages text in the database's code page, not in that of tempdb", () => {
    const columns = ['varchar(5) NOT NULL', 'text', 'char(1) COLLATE Greek_BIN'].map((type, at) =>
      columnOf(`c${at}`, type),
    );
    assert.deepEqual(dialect.createStaging({ sql: '#s', columns, key: [] }), [
      {
        sql: 'CREATE TABLE #s ([c0] varchar(5) COLLATE DATABASE_DEFAULT NOT NULL, [c1] text COLLATE DATABASE_DEFAULT, [c2] char(1) COLLATE Greek_BIN)',
      },
    ]);
  });

  it('deletes the rows of a parent, unless that would cascade', () => {
    const table = { sql: '[t]', references: [{ child: '[plain]' }, { child: '[top]', cascades: true }] };
    assert.deepEqual(
      dialect.clear({ table, clear: 'truncate' }).map(({ sql }) => sql),
      ['SELECT TOP (1) 1 FROM [top]', 'DELETE FROM [t]'],
    );
  });

  for (const [column, declaration] of [
    [{ type: 'BYTE' }, 'smallint'],
    [{ type: 'TEXT', length: 2000 }, 'nvarchar(4000)'],
    [{ type: 'TEXT', length: 2001 }, 'nvarchar(max)'],
    [{ type: 'BINARY', inKey: true }, 'varbinary(900)'],
    [{ type: 'DECIMAL', seenScale: 2 }, 'decimal(38,2)'],
    [{ type: 'DECIMAL', precision: 3, scale: -2 }, 'decimal(5,0)'],
    [{ type: 'DECIMAL', precision: 65, scale: 30 }, 'decimal(38,18)'],
    [{ type: 'TIMESTAMPTZ', scale: 9 }, 'datetimeoffset(7)'],
    [{ type: 'DECIMAL', native: { database: 'sqlserver', declaration: 'money' } }, 'money'],
  ]) {
    it(`creates ${declaration}`, () =>
      assert.deepEqual(sqlserver.ddl.declarationsOf([column]), [declaration]));
  }
});
