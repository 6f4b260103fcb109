import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { assertWarnings, refuses } from '../../../support/assertions.js';
import { WRITE_METHODS } from '../../../support/databases.js';
import { useScratch } from '../../../support/scratch.js';
import { useTdsServer } from './tds-server.js';

const DIGITS = `${'9'.repeat(28)}.${'1'.repeat(10)}`;
const INSERT = /INSERT INTO \[dbo\]/;
const DUPLICATE = { errors: [[2627, 'Violation of PRIMARY KEY constraint.']] };

/** A column's type and sizes in the catalog, a cell of CSV, and what the server is sent. */
// prettier-ignore
const VALUES = [
  [['decimal', 17, 38, 10], DIGITS, DIGITS],
  [['money'], '-922337203685477.5808', '-922337203685477.5808'],
  [['bigint'], '9007199254740993', '9007199254740993'],
  [['bit'], 'true', 1],
  [['real'], '0.1', Math.fround(0.1)],
  [['float'], '0.30000000000000004', 0.1 + 0.2],
  [['datetime2', 8, 27, 7], '0001-01-01T00:00:00.0000001', '0001-01-01 00:00:00.0000001'],
  [['datetimeoffset', 10, 34, 7], '2024-01-01 09:00:00.1234567+09', '2024-01-01T00:00:00.1234567Z'],
  [['datetime'], '2024-01-01 00:00:00.997', '2024-01-01 00:00:00.997'],
  [['nvarchar', -1], `"'\\\n${'😀'.repeat(3000)}"`, `'\\\n${'😀'.repeat(3000)}`],
  [['nvarchar', 4], '""', ''],
  [['varbinary', -1], String.raw`\x00ff`, Buffer.from([0, 255])],
  [['varbinary', 4], String.raw`\x`, Buffer.alloc(0)],
];

// prettier-ignore
const REFUSED = [
  [['tinyint'], '-1'], [['money'], '922337203685477.5808'], [['smallmoney'], '214748.3648'], [['money'], '0.00001'],
  [['float'], '1e-310'], [['real'], '1e-40'], [['nvarchar', 4], 'a😀'], [['binary', 2], String.raw`\x00`],
  [['datetime'], '2024-01-01 00:00:00.001'], [['datetime'], '1752-12-31 00:00:00'],
  [['smalldatetime'], '2024-01-01 00:00:01'], [['smalldatetime'], '2079-06-07 00:00:00'], [['time', 5, 16, 7], '24:00:00'],
];

describe('SQL Server, as a scripted peer: writing', () => {
  const scratch = useScratch();
  const server = useTdsServer();
  const load = (csv, out, options) =>
    copy(scratch.write('in.csv', `id,v\n${csv}\n`), `${server.url()}#t`, {
      ...options,
      out: { mode: 'append', ...out },
    });
  const statementsFrom = (start) =>
    server.requests
      .slice(server.requests.findIndex(({ sql }) => start.test(sql)))
      .map(({ sql }) => sql.replace('\n;', ''));

  /** The ids and values that an INSERT takes, either way that they are sent. */
  const valuesOf = ({ parameters }) =>
    parameters.length > 0
      ? parameters
      : server
          .sent(/^\(rows/)
          .at(-1)
          .rows.flatMap((row) => row.slice(1));
  const stored = (request) => ({ rows: [[String(valuesOf(request).length / 2), null, null]] });

  function serveTable([type, bytes = 0, precision = 0, scale = 0, collation = null]) {
    server.on(/sys\.objects/, { rows: [['t', false, '0', 0]] });
    server.on(/is_primary_key/, { rows: [['id']] });
    server.on(/sys\.columns/, {
      rows: [
        ['id', 'int', 4, 10, 0, null, false, true, false],
        ['v', type, bytes, precision, scale, collation, true, false, false],
      ],
    });
    server.on(/INSERT INTO/, stored);
  }

  for (const [method, out] of Object.entries(WRITE_METHODS)) {
    for (const [column, cell, sent] of VALUES) {
      it(`sends ${column.join(' ')} whole ${method}`, async () => {
        serveTable(column);
        assert.equal((await load(`1,${cell}\n2,`, out)).written, 2);
        assert.deepEqual(server.sent(INSERT).flatMap(valuesOf), ['1', sent, '2', null]);
      });
    }

    it(`keeps explicit ids ${method}, by a setting that ends with the statement`, async () => {
      serveTable(['int']);
      await load('7,1', out);
      const [{ sql, isBatch }] = server.sent(INSERT);
      assert.match(
        sql,
        /^SET IDENTITY_INSERT \[dbo\]\.\[t\] ON; INSERT INTO \[dbo\]\.\[t\] \(\[id\], \[v\]\) SELECT c1, c2 FROM/,
      );
      assert.equal(isBatch, undefined);
    });

    it(`finds a refused row ${method}, and sets it aside`, async () => {
      serveTable(['int']);
      server.on(INSERT, (request) => (valuesOf(request).includes('4') ? DUPLICATE : stored(request)));
      const csv = '1,0\n2,0\n3,0\n4,0\n5,0';
      await refuses(load(csv, out), { code: 'CONSTRAINT', line: 5 });
      assert.deepEqual(server.sent(/COMMIT/), []);
      const { written, rejected } = await load(csv, out, { rejects: scratch.path('bad.jsonl') });
      assert.deepEqual([written, rejected], [4, 1]);
    });

    it(`names text that the column's code page would change ${method}`, async () => {
      serveTable(['varchar', 9, 0, 0, 'Japanese_CI_AS']);
      server.on(INSERT, (request) => {
        const at = valuesOf(request).indexOf('é');
        return at < 0 ? stored(request) : { rows: [[0, (at - 1) / 2, 1]] };
      });
      await refuses(load('1,a\n2,a\n3,a\n4,a\n5,é', out), { code: 'BAD_VALUE', line: 6, column: 'v' });
      assert.match(server.sent(INSERT)[0].sql, /CONVERT\(varchar\(9\), c2 COLLATE Japanese_CI_AS\)\)\) <> /);
    });
  }

  for (const [column, cell] of REFUSED) {
    it(`refuses ${cell} for ${column[0]}`, async () => {
      serveTable(column);
      await refuses(load(`1,${cell}`), { code: 'BAD_VALUE', line: 2, column: 'v' });
    });
  }

  it('refuses NaN and infinities, or stores them as NULL', async () => {
    serveTable(['float']);
    assertWarnings(await load('1,NaN\n2,-Infinity', { nonFinite: 'null' }), /became NULL/);
    assert.deepEqual(server.sent(INSERT).flatMap(valuesOf), ['1', null, '2', null]);
    await refuses(load('1,NaN'), { code: 'BAD_VALUE' });
  });

  it("keeps an INSERT within the server's 2,100 parameters", async () => {
    serveTable(['int']);
    await load(Array.from({ length: 1100 }, (_, id) => `${id},0`).join('\n'), { batchPutUnit: 5000 });
    assert.deepEqual(
      server.sent(INSERT).map(({ parameters }) => parameters.length),
      [2098, 102],
    );
  });

  it('stops if an error has rolled back the transaction', async () => {
    serveTable(['int']);
    server.on(INSERT, DUPLICATE);
    server.on(/^SELECT @@TRANCOUNT/, { rows: [[0]] });
    await refuses(load('1,1\n2,2', {}, { rejects: scratch.path('bad.jsonl') }), {
      code: 'DATABASE',
      message: /whole load/,
    });
    assert.equal(server.sent(INSERT).length, 1);
  });

  it('refuses a row that the server skips', async () => {
    serveTable(['int']);
    server.on(INSERT, { rows: [['0', null, null]] });
    await refuses(load('1,1'), { code: 'CONSTRAINT', line: 2 });
  });

  it('does not claim a commit that it has not seen', async () => {
    serveTable(['int']);
    server.on(/^COMMIT/, { rows: [[1]] });
    await refuses(load('1,1'), { code: 'UNSAFE', message: /left a transaction/ });
    server.on(/^COMMIT/, 'cut');
    await refuses(load('1,1'), { code: 'COMMIT_UNKNOWN' });
    await refuses(load('1,1', { before: 'DELETE FROM log COMMIT' }), {
      code: 'UNSAFE',
      message: /may commit/,
    });
    await refuses(load('1,1', { before: 'SET ANSI_WARNINGS OFF' }), { code: 'USAGE' });
  });

  it('locks and truncates within the transaction', async () => {
    serveTable(['int']);
    await load('1,1', { mode: 'truncate', batchPutUnit: 9 });
    assert.deepEqual(statementsFrom(/^BEGIN/), [
      'BEGIN TRANSACTION',
      'SET LOCK_TIMEOUT 0; SELECT TOP (1) 1 FROM [dbo].[t] WITH (TABLOCKX, HOLDLOCK)',
      'SET LOCK_TIMEOUT 0; SAVE TRANSACTION probe; TRUNCATE TABLE [dbo].[t]; ROLLBACK TRANSACTION probe',
      'SELECT TOP (1) 1 FROM [dbo].[t]',
      'TRUNCATE TABLE [dbo].[t]',
      'SAVE TRANSACTION windlass',
      'SET IDENTITY_INSERT [dbo].[t] ON; INSERT INTO [dbo].[t] ([id], [v]) SELECT c1, c2 FROM (VALUES (0, @p0, @p1)) AS given (c0, c1, c2) ORDER BY c0; SELECT ROWCOUNT_BIG(), NULL, NULL',
      'COMMIT TRANSACTION; SELECT @@TRANCOUNT',
    ]);
  });

  for (const [mode, statement] of Object.entries({
    append: /INSERT INTO \[dbo\]\.\[t\] \(\[id\], \[v\]\) SELECT \[id\], \[v\] FROM #windlass_staging/,
    merge: /^UPDATE target SET \[v\] = given\.\[v\] FROM \[dbo\]\.\[t\] AS target JOIN \(/,
    delete:
      /^DELETE target FROM \[dbo\]\.\[t\] AS target JOIN \(SELECT DISTINCT \[id\] FROM #windlass_staging/,
  })) {
    it(`stages the rows for mode=${mode} while the table is being read`, async () => {
      serveTable(['varchar', 9, 0, 0, 'Japanese_CI_AS']);
      server.on(/LOCK_TIMEOUT 0/, { errors: [[1222, 'Lock request time out period exceeded.']] });
      server.on(/ROWCOUNT_BIG|count\(\*\) FROM [(#]/, { rows: [['1', null, null]] });
      assert.equal((await load('1,a', { mode })).written, 1);
      assert.equal(server.sent(statement).length, 1);
      assert.equal(server.sent(/^CREATE TABLE #windlass_staging/)[0].isBatch, true);
      assert.deepEqual(server.sent(/IDENTITY_INSERT #/), []);
    });
  }

  it('creates a table whose types hold the columns', async () => {
    server.on(INSERT, { rows: [['1', null, null]] });
    await load('a,b', { key: ['id'], types: { v: 'varchar(5)' } });
    assert.equal(
      statementsFrom(/^CREATE/)[0],
      'CREATE TABLE [dbo].[t] ([id] nvarchar(450) COLLATE Latin1_General_100_BIN2 NOT NULL, [v] varchar(5), PRIMARY KEY ([id]))',
    );
    assert.deepEqual(server.sent(/TABLOCKX/), []);
  });
});
