import assert from 'node:assert/strict';
import { copy, read } from 'windlass';
import { sqlserver } from '../../../../dist/drivers/databases/sqlserver/index.js';
import { isUnavailable, serverError } from '../../../../dist/drivers/databases/sqlserver/errors.js';
import { assertWarnings, refuses } from '../../../support/assertions.js';
import { useScratch } from '../../../support/scratch.js';
import { useTdsServer } from './tds-server.js';

const TRAITS = ['isInMemory', 'hasPolicy', 'isUnreadable', 'mustDelete', 'hasHiddenChild', 'mayReseed'];
const SOURCES = /result_set\(@p0, NULL, 1\)/;
const DESCRIPTION = /result_set\(@p0, NULL, 0\)/;
const CATALOG = /\bsys\.(?!sp_executesql)|SPID|^\(/;
const numbered = (number) => Object.assign(new Error('refused'), { number });

describe('SQL Server, as a scripted peer: what the catalog says', () => {
  const scratch = useScratch();
  const server = useTdsServer();
  const load = (csv, out) =>
    copy(scratch.write('in.csv', `id,v\n${csv}\n`), `${server.url()}#t`, {
      out: { mode: 'append', batchPutUnit: 9, ...out },
    });
  const save = (options) => copy(`${server.url()}#t`, scratch.path('out.csv'), { in: options });
  const statements = () =>
    server.requests.map(({ sql }) => sql.replace('\n;', '')).filter((sql) => !CATALOG.test(sql));
  const matching = (pattern) => statements().filter((sql) => pattern.test(sql));

  function serveTable({
    type = 'int',
    bytes = 4,
    isPadded = true,
    nullable = true,
    triggers = 0,
    ...traits
  } = {}) {
    server.on(/FROM sys\.objects/, {
      rows: [['t', false, '0', triggers, ...TRAITS.map((trait) => traits[trait] ?? false)]],
    });
    server.on(/is_primary_key/, { rows: [['id']] });
    server.on(/FROM sys\.columns/, {
      rows: [
        ['id', 'int', 4, 10, 0, null, false, true, false, false],
        ['v', type, bytes, 0, 0, null, nullable, false, false, isPadded],
      ],
    });
    server.on(DESCRIPTION, {
      rows: [
        ['id', 'int', null, null],
        ['v', type === 'int' ? type : 'nvarchar(max)', null, null],
      ],
    });
    server.on(/RESULT SETS/, { rows: [[1, type === 'int' ? 2 : '{"a":1}']] });
    server.on(/ROWCOUNT_BIG|count\(\*\).* FROM [(#]/, { rows: [['1', null, null]] });
  }

  for (const [type, cell] of [
    ['varchar', '"a "'],
    ['varbinary', String.raw`\x0100`],
    ['binary', String.raw`\x01020300`],
  ]) {
    it(`refuses what a ${type} made with ANSI_PADDING OFF would trim`, async () => {
      serveTable({ type, isPadded: false });
      await refuses(load(`1,${cell}`), { code: 'BAD_VALUE', column: 'v', message: /ANSI_PADDING OFF/ });
      serveTable(
        type === 'binary' ? { type, isPadded: false, nullable: false } : { type, isPadded: false, bytes: -1 },
      );
      assert.equal((await load(`1,${cell}`)).written, 1);
      serveTable({ type });
      assert.equal((await load(`1,${cell}`)).written, 1);
    });
  }

  it('reads no masks as values, unless it is told to', async () => {
    serveTable();
    server.on(SOURCES, { rows: [['v', true, false, false]] });
    await refuses(save(), { code: 'UNSAFE', column: 'v', message: /grant UNMASK/ });
    assert.deepEqual(scratch.list(), []);
    assertWarnings(await save({ rowSecurity: true }), /"v" is masked, so masks were read/);
  });

  it('refuses a table or a query under a policy, unless it is told to read it', async () => {
    const refusal = { code: 'UNSAFE', message: /source option rowSecurity: true/ };
    serveTable({ hasPolicy: true });
    await refuses(save(), refusal);
    server.on(SOURCES, { rows: [['v', false, true, false]] });
    await refuses(save({ query: 'SELECT * FROM a_view' }), refusal);
    assert.equal((await save({ rowSecurity: true })).written, 1);
  });

  it('empties a table under a policy only if it is told to, and then by DELETE', async () => {
    serveTable({ hasPolicy: true });
    await refuses(load('1,1', { mode: 'truncate' }), {
      code: 'UNSAFE',
      message: /target option rowSecurity: true/,
    });
    await load('1,1', { mode: 'truncate', rowSecurity: true });
    assert.deepEqual(matching(/TRUNCATE|^DELETE/), ['DELETE FROM [dbo].[t]']);
  });

  it('appends and empties without SELECT or ALTER', async () => {
    serveTable({ isUnreadable: true, mustDelete: true });
    server.on(/SELECT .*FROM \[dbo\]/, { errors: [[229, 'The SELECT permission was denied.']] });
    await load('1,1');
    await load('1,1', { mode: 'truncate' });
    assert.deepEqual(matching(/TRUNCATE|TABLOCKX/), ['DELETE FROM [dbo].[t] WITH (TABLOCKX, HOLDLOCK)']);
  });

  it('does not empty a table whose child is hidden, or cannot be read and cascades', async () => {
    serveTable({ hasHiddenChild: true, mustDelete: true });
    server.on(/^SELECT TOP \(1\) 1 FROM \[dbo\]\.\[t\]/, { rows: [[1]] });
    await refuses(load('1,1', { mode: 'truncate' }), { code: 'UNSAFE', message: /grant VIEW DEFINITION/ });
    serveTable();
    server.on(/delete_referential_action/, { rows: [['dbo', 'child', 1, true]] });
    await refuses(load('1,1', { mode: 'truncate' }), { code: 'UNSAFE', message: /\[child\]/ });
    assert.deepEqual(matching(/TRUNCATE|^DELETE/), []);
  });

  it('looks again for rows, under a lock, if no mode was given', async () => {
    serveTable();
    server.on(/^SELECT TOP \(1\) 1 FROM \[dbo\]\.\[t\]$/, () => ({
      rows: matching(/TABLOCKX/).length > 0 ? [[1]] : [],
    }));
    await refuses(load('1,1', { mode: undefined }), { code: 'MODE_REQUIRED' });
    assert.deepEqual(matching(/probe|INSERT/), []);
  });

  it('gives a memory-optimized table no lock, no TRUNCATE and no snapshot transaction', async () => {
    serveTable({ isInMemory: true });
    server.on(SOURCES, { rows: [['v', false, false, true]] });
    await save();
    assert.deepEqual(server.sent(/BEGIN TRANSACTION|ISOLATION/), []);
    await load('1,1');
    await load('1,1', { mode: 'truncate' });
    assert.deepEqual(matching(/TRUNCATE|WITH \(/), [
      'SELECT COUNT_BIG(*) FROM [dbo].[t] WITH (SERIALIZABLE)',
      'DELETE FROM [dbo].[t] WITH (SERIALIZABLE)',
    ]);
    assert.match(serverError('shop', numbered(41_368)).message, /MEMORY_OPTIMIZED_ELEVATE_TO_SNAPSHOT = ON/);
  });

  it('converts json explicitly in both directions', async () => {
    serveTable({ type: 'json', bytes: -1 });
    assert.equal((await read(`${server.url()}#t`).toArray())[0].v, '{"a":1}');
    assert.match(server.sent(/RESULT SETS/)[0].parameters[0], /CONVERT\(nvarchar\(max\), \[v\]\) AS \[v\]/);
    await load('1,[1]');
    assert.equal(matching(/SELECT c1, CONVERT\(json, c2\)/).length, 1);
    await refuses(load('1,5'), { code: 'BAD_VALUE', message: /not an object or an array/ });
  });

  it('follows a synonym within the database, and creates no table in the place of another', async () => {
    serveTable();
    const table = { rows: [['base', false, '0', 0]] };
    server.on(/FROM sys\.objects/, ({ parameters }) => (parameters[1] === 'base' ? table : {}));
    server.on(/sys\.synonyms/, { rows: [['t', 'dbo', 'base', '[dbo].[base]', true]] });
    await load('1,1');
    assert.equal(matching(/INSERT INTO \[dbo\]\.\[base\]/).length, 1);
    server.on(/sys\.synonyms/, { rows: [['t', 'dbo', 'base', '[other].[dbo].[base]', false]] });
    await refuses(load('1,1'), { code: 'NOT_FOUND', message: /synonym for \[other\].*another database/ });
  });

  it('names the triggers that ran, and can load without them', async () => {
    serveTable({ triggers: 1 });
    server.on(/trigger_events/, { rows: [['stamp', 'insert']] });
    assertWarnings(await load('1,1'), /triggers .* ran.*"stamp"/);
    server.requests.length = 0;
    assert.deepEqual((await load('1,1', { triggers: false })).warnings, []);
    assert.deepEqual(
      matching(/TRIGGER|INSERT INTO \[dbo\]|COMMIT/)
        .slice(-4)
        .map((sql) => sql.split(';')[0]),
      [
        'DISABLE TRIGGER [dbo].[stamp] ON [dbo].[t]',
        'SET IDENTITY_INSERT [dbo].[t] ON',
        'ENABLE TRIGGER [dbo].[stamp] ON [dbo].[t]',
        'COMMIT TRANSACTION',
      ],
    );
  });

  it('refuses keys that only the collation makes equal', async () => {
    serveTable({ type: 'nvarchar', bytes: 8 });
    server.on(/INSERT INTO #/, { rows: [['2', null, null]] });
    server.on(/\) colliding/, { rows: [[1, null]] });
    server.on(/^SELECT \[windlass_line\]/, { rows: [['3']] });
    await refuses(load('1,ab\n2,AB', { mode: 'merge', key: ['v'] }), { code: 'CONSTRAINT', line: 3 });
    assert.match(
      server.sent(/colliding/)[0].sql,
      /CONVERT\(varbinary\(max\), CONVERT\(nvarchar\(max\), \[v\]\)\)/,
    );
  });

  it("moves an identity up to the source's next id, if the account may", async () => {
    const transfer = () => copy(`${server.url()}#t`, `${server.url()}#t`, { mode: 'append' });
    server.on(/FROM sys\.identity_columns/, ({ sql }) => (sql.includes('DBCC') ? {} : { rows: [['6']] }));
    serveTable();
    await transfer();
    assert.deepEqual(server.sent(/DBCC/), []);
    serveTable({ mayReseed: true });
    await transfer();
    assert.match(
      server.sent(/DBCC/)[0].sql,
      /last_value\) < 5\) DBCC CHECKIDENT \(N'\[dbo\]\.\[t\]', RESEED, 5\)/,
    );
  });

  it('knows a missing table by the number of the error', async () => {
    const reading = () => save({ query: 'SELECT * FROM sales.typo' });
    server.on(DESCRIPTION, { rows: [[null, null, null, "Invalid object name 'sales.typo'.", 208]] });
    await refuses(reading(), { code: 'DATABASE', missingTable: { schema: 'sales', name: 'typo' } });
    server.on(DESCRIPTION, { rows: [[null, null, null, "Invalid column name 'typo'.", 207]] });
    await refuses(reading(), { code: 'DATABASE', missingTable: undefined });
  });

  it('knows its database by what the server calls it', async () => {
    server.on(/service_broker_guid/, { rows: [['sqlserver', 'db1', 'shop', 'guid', '2024']] });
    const options = { purpose: 'write', label: 'shop', timeout: 0 };
    const database = await sqlserver.connect(server.url(), options, { signal: new AbortController().signal });
    assert.equal(await database.identity().finally(() => database.close()), 'sqlserver/db1/shop/guid/2024');
  });

  it("takes Azure's passing errors, and conflicts in memory, for failures that may pass", () => {
    for (const number of [615, 4221, 40_613, 49_918, 49_919, 49_920])
      assert.equal(isUnavailable(numbered(number), 'db'), true, String(number));
    assert.deepEqual(
      ['a.database.windows.net', 'db'].map((host) => isUnavailable(numbered(4060), host)),
      [true, false],
    );
    for (const number of [41_302, 41_305, 41_325])
      assert.equal(serverError('shop', numbered(number)).failure, 'busy');
  });
});
