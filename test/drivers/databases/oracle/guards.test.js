import assert from 'node:assert/strict';
import oracledb from 'oracledb';
import { copy } from 'windlass';
import { oracle } from '../../../../dist/drivers/databases/oracle/index.js';
import { assertWarnings, refuses } from '../../../support/assertions.js';
import { useScratch } from '../../../support/scratch.js';
import { column, field, ora, URL, useFakeServer } from './fake-server.js';

const ID = column('ID', 'NUMBER', { precision: 9, scale: 0 });
const NAME = column('NAME', 'VARCHAR2', { length: 9 });

describe('Oracle, without a server: what the catalog says', () => {
  const server = useFakeServer();
  const scratch = useScratch();
  const load = (out, csv = '1,a') => copy(scratch.write('in.csv', `id,name\n${csv}\n`), `${URL}#t`, { out });
  const save = (options) => copy(`${URL}#t`, scratch.path('out.csv'), { in: options });
  const matching = (pattern) => server.log.filter((sql) => pattern.test(sql));

  beforeEach(() => {
    server.hasTable([ID, NAME], ['ID']);
    server.fields = [
      field('ID', 'NUMBER', { precision: 9, scale: 0 }),
      field('NAME', 'VARCHAR', { byteSize: 9 }),
    ];
    server.on(/^SELECT "ID", "NAME" FROM/, [['1', 'a']]);
    server.on(/count\(\*\)/, [['0']]);
  });

  it('neither reads nor empties a table under a policy, unless it is told to', async () => {
    server.on(/all_policies/, [['1']]);
    await refuses(save(), { code: 'UNSAFE', message: /source option rowSecurity: true/ });
    await refuses(load({ mode: 'truncate' }), { code: 'UNSAFE', message: /target option rowSecurity: true/ });
    assert.deepEqual(matching(/^DELETE/), []);
    assert.equal((await save({ rowSecurity: true })).written, 1);
    assert.equal((await load({ mode: 'append' })).written, 1);
  });

  it('looks for a policy below a view', async () => {
    server.on(/FROM all_views/, [['T', 'VIEW', null, null]]);
    server.on(/all_dependencies/, [['1']]);
    await refuses(save(), { code: 'UNSAFE', message: /row-level security/ });
  });

  it("leaves a child that it cannot read to the server's check, unless the key cascades", async () => {
    server.on(/FROM "OTHER"."CHILD"/, ora(1031));
    server.on(/delete_rule/, [['OTHER', 'CHILD', 'FK', 'CASCADE', 'T_ID', 'ID']]);
    await refuses(load({ mode: 'truncate' }), { code: 'UNSAFE', message: /cannot see whether that has any/ });
    assert.deepEqual(matching(/^DELETE/), []);
    server.on(/delete_rule/, [['OTHER', 'CHILD', 'FK', 'NO ACTION', 'T_ID', 'ID']]);
    assert.equal((await load({ mode: 'truncate' })).written, 1);
  });

  it('empties a table without SELECT, and says what a merge needs', async () => {
    server.on(/^SELECT .*FROM "APP"."T"|^CREATE/, ora(1031));
    assert.equal((await load({ mode: 'truncate' })).written, 1);
    await refuses(load({ mode: 'merge' }), { message: /needs the right to create a temporary table/ });
  });

  it('looks again for rows, under a lock, if no mode was given', async () => {
    server.on(/FROM "APP"."T"\n\) WHERE ROWNUM/, () => (matching(/^LOCK/).length > 0 ? [['1']] : []));
    await refuses(load({}), { code: 'MODE_REQUIRED' });
    assert.deepEqual(server.inserts, []);
  });

  it('names the triggers that ran, which cannot be turned off for one load', async () => {
    server.on(/all_triggers/, [
      ['STAMP', 'INSERT OR UPDATE'],
      ['ARCHIVE', 'DELETE'],
    ]);
    assertWarnings(await load({ mode: 'append' }), /triggers .* ran.*: "stamp"$/);
    await refuses(load({ mode: 'append', triggers: false }), { code: 'UNSAFE' });
  });

  it("stages a key in its own collation, and gives a row the source's spelling", async () => {
    server.hasTable([ID, [...NAME, 'BINARY_CI']], ['NAME']);
    server.on(/\) colliding/, [[null]]);
    server.on(/count\(CASE/, [['0', '1']]);
    await load({ mode: 'merge' });
    assert.match(matching(/^CREATE/)[0], /"NAME" VARCHAR2\(9 BYTE\) COLLATE BINARY_CI/);
    assert.match(matching(/colliding/)[0], /\("NAME" COLLATE BINARY\) AS own0/);
    assert.match(
      matching(/^MERGE/)[0],
      /ON \(target\.ROWID = given\.windlass_rowid\).*target\."NAME" = given\."NAME"$/,
    );
  });

  it("moves an identity up to the source's next id, and warns only if that fails", async () => {
    server.hasTable([column('ID', 'NUMBER', { precision: 9, scale: 0, identity: 'YES' }), NAME]);
    server.on(/all_tab_identity_cols/, [['ISEQ$$_7', '6']]);
    const transfer = () => copy(`${URL}#t`, `${URL}#t`, { mode: 'append' });
    assert.deepEqual((await transfer()).warnings, []);
    assert.match(
      matching(/NEXTVAL/)[0],
      /greatest\(nvl\(max\("ID"\), 0\), 5\).*WHILE "APP"."ISEQ\$\$_7".NEXTVAL < goal/s,
    );
    server.on(/last_number <=/, [['1']]);
    assertWarnings(await transfer(), /its identity may generate them again/);
  });

  it('turns parallel DML off before it writes', async () => {
    await load({ mode: 'truncate' });
    assert.match(matching(/PARALLEL|^DELETE/).join('; '), /^ALTER SESSION DISABLE PARALLEL DML; DELETE/);
  });

  for (const [wanted, declaration] of [
    [{ inKey: true }, 'VARCHAR2(4000 BYTE)'],
    [{ inKey: true, length: 1500 }, 'VARCHAR2(1500 CHAR)'],
    [
      { inKey: true, native: { database: 'oracle', declaration: 'VARCHAR2(2000 CHAR)' } },
      'VARCHAR2(4000 BYTE)',
    ],
    [{}, 'VARCHAR2(4000 CHAR)'],
  ]) {
    it(`declares text of ${JSON.stringify(wanted)} so that an index holds it at any MAX_STRING_SIZE`, () =>
      assert.deepEqual(oracle.ddl.declarationsOf([{ name: 'k', type: 'TEXT', ...wanted }]), [declaration]));
  }

  it('knows a missing table by the number and the place of the error', async () => {
    const query = `SELECT 'é' FROM sales."Typo"`;
    const failing = (number, before) => {
      server.fields = Object.assign(ora(number), { offset: Buffer.byteLength(query.split(before)[0]) });
      return save({ query });
    };
    for (const before of ['sales', '"Typo"'])
      await refuses(failing(942, before), { missingTable: { schema: 'sales', name: 'Typo' } });
    await refuses(failing(904, 'sales'), { missingTable: undefined });
  });

  it('knows its database by what the server calls it', async () => {
    server.on(/DB_UNIQUE_NAME/, [['oracle', 'db1', 'ORCL', null, 'SHOP']]);
    const options = { purpose: 'write', label: 'shop', timeout: 0 };
    const database = await oracle.connect(URL, options, { signal: new AbortController().signal });
    assert.equal(await database.identity().finally(() => database.close()), 'oracle/db1/ORCL//SHOP');
  });

  it('closes the connection of a library that hides its socket, and says so', async () => {
    let isClosed = false;
    oracledb.getConnection = async () => ({ close: async () => (isClosed = true) });
    await refuses(save(), { code: 'USAGE', message: /^oracledb \S+ does not show its socket/ });
    assert.equal(isClosed, true);
  });
});
