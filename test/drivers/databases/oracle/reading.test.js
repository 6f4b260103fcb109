import assert from 'node:assert/strict';
import { inspect } from 'node:util';
import { read } from 'windlass';
import { oracle } from '../../../../dist/drivers/databases/oracle/index.js';
import { columnOf } from '../../../../dist/drivers/databases/oracle/types.js';
import { divideTable, splitQueryOf } from '../../../../dist/lib/endpoints/tables/table-splits.js';
import { refuses, until } from '../../../support/assertions.js';
import { readAll, times } from '../../../support/records.js';
import { EVERY_TYPE } from '../../../support/samples.js';
import { column, field, ora, URL, useFakeServer } from './fake-server.js';

const QUERY = 'SELECT v FROM t';

describe('Oracle, without a server: reading', () => {
  const server = useFakeServer();

  // The fetched rows are as the library gives them, with the length of a LOB after the last column.
  // prettier-ignore
  for (const [type, sizes, list, fetched, expected, fetchType] of [
    ['NUMBER', { precision: 0, scale: -127 }, undefined, ['-.1234567890123456789012345'], '-0.1234567890123456789012345', 'VARCHAR'],
    ['NUMBER', { precision: 5, scale: 2 }, undefined, ['.5'], '0.50', 'VARCHAR'],
    ['NUMBER', { precision: 18, scale: 0 }, undefined, ['9007199254740993'], 9007199254740993n, 'VARCHAR'],
    ['BINARY_DOUBLE', {}, undefined, [-Infinity], -Infinity, 'BINARY_DOUBLE'],
    ['BOOLEAN', {}, undefined, [false], false],
    ['NVARCHAR', { byteSize: 4 }, undefined, ['表😀'], '表😀', 'NVARCHAR'],
    ['RAW', { byteSize: 2 }, undefined, [Buffer.of(0, 255)], Buffer.of(0, 255), 'RAW'],
    ['DATE', {}, `TO_CHAR("V", 'SYYYY-MM-DD HH24:MI:SS')`, [' 0001-01-01 02:30:00'], '0001-01-01 02:30:00'],
    ['TIMESTAMP', { precision: 9 }, `TO_CHAR("V", 'SYYYY-MM-DD HH24:MI:SS.FF9')`, [' 2024-03-10 02:30:00.123456789'], '2024-03-10 02:30:00.123456789'],
    ['TIMESTAMP_LTZ', { precision: 6 }, `TO_CHAR(SYS_EXTRACT_UTC("V"), 'SYYYY-MM-DD"T"HH24:MI:SS.FF9"Z"')`, [' 2024-03-10T07:30:00.500000000Z'], '2024-03-10T07:30:00.5Z'],
    ['INTERVAL_YM', {}, 'TO_CHAR("V")', ['+01-02'], '+01-02'],
    ['JSON', {}, 'JSON_SERIALIZE("V" RETURNING CLOB)', ['[9007199254740993]'], '[9007199254740993]'],
    ['CLOB', {}, '"V", LENGTH("V")', [null, '0'], '', 'LONG'],
    ['NCLOB', {}, '"V", LENGTH("V")', [null, null], null, 'LONG_NVARCHAR'],
    ['BLOB', {}, '"V", LENGTH("V")', [null, '0'], Buffer.alloc(0), 'LONG_RAW'],
  ]) {
    it(`reads ${inspect(fetched)} of ${type} exactly`, async () => {
      server.fields = [field('V', type, sizes)];
      server.on(/FROM t/, [fetched]);
      assert.deepEqual(await readAll(URL, { query: QUERY }), [{ v: expected }]);
      assert.equal(server.statements()[0], list ? `SELECT ${list} FROM (${QUERY}\n)` : QUERY);
      if (fetchType) assert.deepEqual(server.fetchTypes, [`DB_TYPE_${fetchType}`]);
    });
  }

  for (const [title, type, charset, text] of [
    ['a date before the year 1', 'DATE', 'AL32UTF8', '-0044-03-15 00:00:00'],
    ['bytes that the server could not convert', 'VARCHAR', 'JA16SJIS', 'a\uFFFD'],
  ]) {
    it(`refuses ${title}`, async () => {
      server.hasCharset(charset);
      server.fields = [field('V', type, { byteSize: 9 })];
      server.on(/FROM t/, [[text]]);
      await refuses(readAll(URL, { query: QUERY }), { code: 'BAD_VALUE', line: 1, column: 'v' });
    });
  }

  it('has only a query parsed, as parsing would run DDL', async () => {
    server.fields = [field('V', 'VARCHAR', { byteSize: 9 })];
    for (const query of [
      'RENAME t TO u',
      '/* select */ PURGE RECYCLEBIN /**/ select',
      '-- with\nFLASHBACK TABLE t',
    ])
      await refuses(readAll(URL, { query }), { code: 'USAGE', message: /must be a SELECT/ });
    assert.deepEqual(server.parsed, []);
    server.on(/FROM t/, [['a']]);
    for (const query of ['-- a\n/* b\n */ (select v FROM t)', 'WITH w AS (SELECT v FROM t) SELECT * FROM w'])
      assert.deepEqual(await readAll(URL, { query }), [{ v: 'a' }]);
  });

  it('runs no statement but a SELECT, and none with a column that it cannot read', async () => {
    await refuses(readAll(URL, { query: 'DELETE FROM t' }), { code: 'USAGE', message: /must be a SELECT/ });
    server.fields = [field('V', 'BFILE')];
    await refuses(readAll(URL, { query: QUERY }), { code: 'USAGE', column: 'v' });
    assert.deepEqual(server.statements(), ['(rollback)', '(rollback)']);
  });

  it('quotes names as they are stored, and shows plain ones in lower case', async () => {
    const names = ['ID', 'note', 'Net Price'];
    server.hasTable(names.map((name) => column(name, 'VARCHAR2', { length: 9 })));
    server.fields = names.map((name) => field(name, 'VARCHAR'));
    server.on(/FROM "APP"/, [['a', 'b', 'c']]);
    assert.deepEqual(await readAll(`${URL}#t`), [{ id: 'a', note: 'b', 'Net Price': 'c' }]);
    assert.equal(server.statements()[0], 'SELECT "ID", "note", "Net Price" FROM "APP"."T"');
  });

  it('knows each type of a table that it created', async () => {
    const declarations = oracle.ddl.declarationsOf(EVERY_TYPE.columns);
    assert.deepEqual(
      EVERY_TYPE.columns.map(({ name }, at) => columnOf(name, declarations[at], 'AL32UTF8').type),
      EVERY_TYPE.columns.map(({ type }) => type),
    );
    server.hasTable([column('V', 'NUMBER', { precision: 1, scale: 0 })]);
    server.on(/search_condition_vc/, [['"V" IS NOT NULL'], ['"V" IN (0, 1)']]);
    server.fields = [field('V', 'NUMBER')];
    server.on(/FROM "APP"/, [['1']]);
    assert.deepEqual(await readAll(`${URL}#t`), [{ v: true }]);
  });

  describe('of many rows', () => {
    beforeEach(() => {
      server.fields = [field('V', 'VARCHAR', { byteSize: 4000 })];
      server.on(
        /FROM t/,
        times(5000, () => ['x'.repeat(4000)]),
      );
    });

    it('fetches little more than is taken', async () => {
      for await (const { v } of read(URL, { query: QUERY })) if (v) break;
      const fetched = server.fetches.reduce((sum, count) => sum + count);
      assert.ok(fetched < 2000, `${fetched} rows were fetched`);
      await until(() => server.sockets[0].destroyed, 'the connection is closed');
    });

    it('fetches batchGetUnit rows at a time', async () => {
      server.on(
        /FROM t/,
        times(7, (n) => [String(n)]),
      );
      assert.equal((await readAll(URL, { query: QUERY, batchGetUnit: 3 })).length, 7);
      assert.deepEqual(server.fetches, [3, 3, 3, 3]);
    });
  });

  describe('in splits', () => {
    const context = { signal: new AbortController().signal, warn: assert.fail };
    let whole;
    const options = { purpose: 'read', label: 'shop', timeout: 0 };

    async function shares() {
      const database = await oracle.connect(URL, options, context);
      const table = await database.findTable({ name: 't' });
      const reading = { table, columns: table.columns, list: '"ID"' };
      const division = await divideTable(database, reading, () => 1, { label: 'shop', context });
      const { common, splits } = division;
      ({ whole } = division);
      const found = [];
      for await (const split of splits) found.push(splitQueryOf({ common, split }));
      await database.close();
      return found.map(({ snapshot, query }) => [snapshot, query.sql]);
    }

    beforeEach(() => {
      server.hasTable([column('ID', 'NUMBER', { nullable: 'N' })], ['ID']);
      server.on(/GET_SYSTEM_CHANGE_NUMBER/, [['18446744073709551001']]);
    });

    it('makes each partition one, as of one change number', async () => {
      server.on(/all_tab_partitions/, [['P1'], ['p 2']]);
      assert.deepEqual(await shares(), [
        ['18446744073709551001', 'SELECT "ID" FROM "APP"."T" PARTITION ("P1")'],
        ['18446744073709551001', 'SELECT "ID" FROM "APP"."T" PARTITION ("p 2")'],
      ]);
    });

    it('divides any other table by its key', async () => {
      const bounds = [[['9007199254740993']], []];
      server.on(/FROM "APP"/, [['1']]);
      server.on(/AS windlass_0/, () => bounds.shift());
      const conditions = (await shares()).map(([, sql]) => /"ID" [<>]=? \d+/.exec(sql)[0]);
      assert.deepEqual(conditions, ['"ID" <= 9007199254740993', '"ID" > 9007199254740993']);
    });

    it('is read whole if the user may not share a snapshot', async () => {
      await shares();
      assert.equal(whole, undefined);
      server.on(/GET_SYSTEM_CHANGE_NUMBER/, ora(904, 'invalid identifier'));
      await shares();
      assert.deepEqual(whole, { number: 1 });
    });

    it("reads as of its leader's snapshot", async () => {
      const asked = [];
      server.on(/ENABLE_AT_SYSTEM_CHANGE_NUMBER/, (binds) => asked.push(binds));
      await (await oracle.connect(URL, { ...options, leader: { snapshot: '42' } }, context)).close();
      assert.deepEqual(asked, [{ snapshot: '42' }]);
    });

    it('lists the tables of a schema with their parents', async () => {
      server.on(/FROM all_users/, [['SALES']]);
      server.on(/temporary = 'N'/, ({ owner }) => (owner === 'SALES' ? [['ORDERS'], ['Lines']] : []));
      server.on(/f\.r_owner = :owner/, [['Lines', 'ORDERS']]);
      const database = await oracle.connect(URL, options, context);
      assert.deepEqual(await database.listTables('sales'), [
        { name: 'orders', parents: [] },
        { name: 'Lines', parents: ['orders'] },
      ]);
      await database.close();
    });
  });
});
