import { randomBytes } from 'node:crypto';
import { oracle } from '../../dist/drivers/databases/oracle/index.js';
import { connectionAttributes } from '../../dist/drivers/databases/oracle/settings.js';
import { splitStatements } from '../../dist/lib/endpoints/tables/statements.js';

/** It names an administrator, as the tests create and drop a user of their own. Without it, they are not declared. */
export const ORACLE_URL = process.env.WINDLASS_TEST_ORACLE_URL;

const SESSION = `ALTER SESSION SET NLS_NUMERIC_CHARACTERS = '.,' NLS_DATE_FORMAT = 'YYYY-MM-DD'
  NLS_TIMESTAMP_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF' NLS_TIMESTAMP_TZ_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF TZH:TZM'`;

/** The suites' words that Oracle lacks. Their INSERTs of several rows need Oracle 23. */
const WORDS = { TEXT: 'VARCHAR2(4000 CHAR)', BIGINT: 'NUMBER(19)', STORED: 'VIRTUAL' };

const withoutZeros = (text) => text.replace(/\.0*$|(\.\d*?)0+$/, '$1');
const shown = (name) => (/^[A-Z][A-Z\d_$#]*$/.test(name) ? name.toLowerCase() : name);

const FROM_CELL = {
  BOOLEAN: (text) => ({ 0: false, 1: true })[text],
  BYTE: Number,
  SHORT: Number,
  INT: Number,
  LONG: BigInt,
  DATE: (text) => text.slice(0, 10),
  DATETIME: withoutZeros,
  TIMESTAMPTZ: (text) => `${withoutZeros(text.replace(' +00:00', '')).replace(' ', 'T')}Z`,
};

/** A script of the suites as statements for Oracle. */
function oracleStatements(script) {
  return splitStatements(script, oracle.ddl.dialect).map(({ sql }) => {
    if (sql.startsWith('CREATE TRIGGER')) return `${sql};`;
    return sql.startsWith('CREATE TABLE')
      ? sql.replace(/\b(?:TEXT|BIGINT|STORED)\b/g, (word) => WORDS[word])
      : sql;
  });
}

function withScale(text, scale) {
  const [whole, fraction = ''] = text.split('.');
  const digits = whole.replace(/^-?$/, '$&0');
  return fraction || scale > 0 ? `${digits}.${fraction.padEnd(scale, '0')}` : digits;
}

/** Gives each test of the enclosing suite an empty schema. See databases.js. */
export function useOracle() {
  const user = `WINDLASS_TEST_${process.pid}`;
  const password = `Pw_${randomBytes(8).toString('hex')}`;
  const url = ORACLE_URL.replace(/\/\/[^/?]*@/, `//${user}:${password}@`);
  const quote = (name) => oracle.ddl.dialect.quote(name);
  let oracledb, admin, client;

  before(async () => {
    oracledb = (await import('oracledb')).default;
    admin = await oracledb.getConnection(connectionAttributes(ORACLE_URL, 60));
    await admin.execute(`CREATE USER ${user} IDENTIFIED BY "${password}"`);
    await admin.execute(
      `GRANT CREATE SESSION, CREATE TABLE, CREATE VIEW, CREATE TRIGGER, CREATE SEQUENCE, UNLIMITED TABLESPACE TO ${user}`,
    );
    // Only some administrators may pass this on.
    await admin.execute(`GRANT EXECUTE ON SYS.DBMS_FLASHBACK TO ${user}`).catch(() => {});
    client = await oracledb.getConnection(connectionAttributes(url, 60));
    await client.execute(SESSION);
  });
  beforeEach(async () => {
    for (const [name] of await rows('SELECT view_name FROM user_views'))
      await client.execute(`DROP VIEW "${name}"`);
    for (const [name] of await rows('SELECT table_name FROM user_tables'))
      await client.execute(`DROP TABLE "${name}" CASCADE CONSTRAINTS PURGE`);
  });
  after(async () => {
    await client?.close();
    await admin.execute(`DROP USER ${user} CASCADE`);
    await admin.close();
  });

  function fetchTypeHandler({ dbTypeName, scale }) {
    if (dbTypeName === 'NUMBER')
      return { type: oracledb.STRING, converter: (text) => text && withScale(text, scale) };
    return { type: { CLOB: oracledb.STRING, NCLOB: oracledb.STRING, BLOB: oracledb.BUFFER }[dbTypeName] };
  }

  const rows = async (sql, binds = []) => (await client.execute(sql, binds, { fetchTypeHandler })).rows;

  /** The library would make a Date of a time. */
  async function cells(sql) {
    const { metaData } = await client.getStatementInfo(sql);
    const isTime = ({ dbTypeName }) => /^(?:DATE|TIMESTAMP)/.test(dbTypeName);
    if (!metaData.some(isTime)) return rows(sql);
    const list = metaData.map((field, at) => (isTime(field) ? `TO_CHAR(c${at})` : `c${at}`));
    const names = metaData.map((_, at) => `c${at}`);
    return rows(`WITH given (${names.join(', ')}) AS (${sql}) SELECT ${list.join(', ')} FROM given`);
  }

  return {
    family: 'oracle',
    url,
    location: (table) => (table === undefined ? url : `${url}#${table}`),
    quote,
    async exec(script) {
      for (const sql of oracleStatements(script)) await client.execute(sql, [], { autoCommit: true });
    },
    query: async (sql) => (await cells(sql)).map((row) => row.map((cell) => cell?.toString() ?? null)),
    stored: async (sql, types) =>
      (await cells(sql)).map((row) =>
        row.map((cell, at) => (cell === null ? null : (FROM_CELL[types[at]]?.(cell) ?? cell))),
      ),
    tables: async () =>
      (await rows('SELECT table_name FROM user_tables')).map(([name]) => shown(name)).toSorted(),
    columns: async (table) =>
      (
        await rows(
          `SELECT column_name, data_type || CASE
             WHEN data_type = 'NUMBER' AND data_scale IS NOT NULL THEN '(' || nvl(data_precision, 38) || ',' || data_scale || ')'
             WHEN char_length > 0 THEN '(' || char_length || decode(char_used, 'C', ' CHAR)', ' BYTE)') END
           FROM user_tab_columns WHERE table_name = :1 ORDER BY column_id`,
          [quote(table).slice(1, -1)],
        )
      ).map(([name, type]) => [shown(name), type]),
    isIdle: async () =>
      (await admin.execute('SELECT 1 FROM v$session WHERE username = :1', [user])).rows.length === 1,
    afterInsert: (table, statement) =>
      `CREATE TRIGGER note AFTER INSERT ON ${table} FOR EACH ROW BEGIN ${statement.replaceAll('NEW.', ':NEW.')}; END`,
    types: {
      BOOLEAN: 'NUMBER(1,0)',
      BYTE: 'NUMBER(3,0)',
      SHORT: 'NUMBER(5,0)',
      INT: 'NUMBER(10,0)',
      LONG: 'NUMBER(19,0)',
      FLOAT: 'BINARY_FLOAT',
      DOUBLE: 'BINARY_DOUBLE',
      DECIMAL: 'NUMBER(38,12)',
      TEXT: 'VARCHAR2(4000 CHAR)',
      JSON: 'CLOB',
      UUID: 'VARCHAR2(36 BYTE)',
      DATE: 'DATE',
      TIME: 'VARCHAR2(18 BYTE)',
      DATETIME: 'TIMESTAMP(9)',
      TIMESTAMPTZ: 'TIMESTAMP(9) WITH TIME ZONE',
      BINARY: 'BLOB',
    },
    generatedKey: 'NUMBER(9) GENERATED BY DEFAULT ON NULL AS IDENTITY PRIMARY KEY',
    holdsNul: true,
    holdsNonFinite: true,
    keepsNegativeZero: false,
  };
}
