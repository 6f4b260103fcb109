import type { Database } from '../../core/contracts/database.js';
import type { Dialect, Step } from '../../core/contracts/dialect.js';
import { anyRowOf } from '../../core/contracts/sql.js';
import type { Table } from '../../core/contracts/table.js';
import { quoted, WindlassError } from '../../core/errors.js';
import { type TableName, unquotedName } from '../../core/names.js';
import { splitStatements, type Statement } from './statements.js';

/** The statements that a user gave for a load. */
export interface UserSql {
  readonly steps: readonly Step[];
  /** Why they cannot be part of the load's transaction, if they cannot. */
  readonly nonAtomicReason: string | undefined;
  /** They are one plain TRUNCATE of the table being loaded. */
  readonly onlyTruncatesTable: boolean;
  /** One of them changes a setting of the session. */
  readonly changesSettings: boolean;
  /** One of them may need a lock that the source's reader holds. */
  readonly blocksReaders: boolean;
}

const NAME = /"(?:[^"]|"")+"|`(?:[^`]|``)+`|[\p{L}\p{N}_$]+/u.source;
const PLAIN_TRUNCATE = new RegExp(
  String.raw`^truncate\s+(?:table\s+)?(?:(${NAME})\s*\.\s*)?(${NAME})$`,
  'iu',
);
const TRANSACTION_CONTROL =
  /^(?:begin|start|commit|end|rollback|abort|savepoint|save\s+tran(?:saction)?|release|xa|prepare\s+transaction|set\b.*(?<!(?<!@)@)\bautocommit)\b/is;

/** Settings that the load depends on, for the meaning of its statements or to detect a changed value. */
const FIXED_SETTING =
  /^set\b.*(?<!(?<!@)@)\b(?:names|charset|character\s+set|character_set_\w+|client_encoding|sql_mode|time_zone|sql_notes|ansi_warnings|ansi_defaults|implicit_transactions|(?<!@)rowcount)\b/is;

const CHANGES_SETTING = /^(?:set|reset|pragma)\b/i;
const BLOCKS_READERS = /^(?:truncate|alter|drop|lock)\b/i;

export async function userSql(
  database: Database,
  script: string | undefined,
  table: Table,
): Promise<UserSql> {
  const { dialect } = database;
  const statements = splitStatements(script ?? '', dialect);
  const { commit } = dialect.transaction;
  const steps: Step[] = [];
  let nonAtomicReason: string | undefined;
  let onlyTruncatesTable = false;
  let blocksReaders = false;
  for (const statement of statements) {
    const { sql } = statement;
    checkStatementAllowed(statement);
    const name = truncatedName(sql);
    const truncated = name && (await database.findTable(name));
    onlyTruncatesTable = statements.length === 1 && truncated?.sql === table.sql;
    const isTransactional = dialect.isTransactional(sql);
    if (name && !truncated && !isTransactional) {
      throw new WindlassError('NOT_FOUND', `${quoted(sql)} cannot be run: there is no such table`);
    }
    const becomesDelete = truncated && !isTransactional;
    const own = becomesDelete ? deleteInsteadOfTruncate(truncated, dialect) : [{ sql }];
    blocksReaders ||= !becomesDelete && BLOCKS_READERS.test(sql);
    const reason = await database.lacksTransactionsIn?.(sql);
    // MySQL refuses a transaction that changes tables with and without transactions.
    const standsAlone = reason !== undefined || (table.lacksTransactions !== undefined && !table.isView);
    steps.push(...(standsAlone ? [commit, ...own, commit] : own));
    nonAtomicReason ??= isTransactional || truncated ? reason : `${quoted(sql)} may commit by itself`;
  }
  const changesSettings = statements.some(({ sql }) => CHANGES_SETTING.test(sql));
  return { steps, nonAtomicReason, onlyTruncatesTable, changesSettings, blocksReaders };
}

function checkStatementAllowed({ sql, outline }: Statement): void {
  // MySQL runs what is in a comment that starts with an exclamation mark.
  const words = /^\/\*M?!\d*\s*(.*)/s.exec(sql)?.[1] ?? outline;
  if (TRANSACTION_CONTROL.test(words))
    throw new WindlassError('USAGE', `${quoted(sql)} cannot be run: the load has its own transaction`);
  if (FIXED_SETTING.test(words))
    throw new WindlassError('USAGE', `${quoted(sql)} cannot be run: the load needs that setting as it is`);
}

function deleteInsteadOfTruncate(table: Table, dialect: Dialect): Step[] {
  const { sql, references = [] } = table;
  const others = references.filter(({ child }) => child !== sql);
  const guards = others.map(({ child }) => ({
    sql: anyRowOf(dialect, child),
    refusal: `${sql} cannot be truncated while ${child}, whose foreign key points at it, has rows`,
  }));
  if (others.length === references.length) return [...guards, { sql: `DELETE FROM ${sql}` }];
  // Its rows reference each other, which can fail a plain DELETE.
  return [
    ...guards,
    ...dialect.clear({ table, columns: [], clear: 'delete', excludesWriters: true, isShared: false }),
  ];
}

function truncatedName(sql: string): TableName | undefined {
  const [, schema, name] = PLAIN_TRUNCATE.exec(sql) ?? [];
  return name === undefined
    ? undefined
    : { schema: schema && unquotedName(schema), name: unquotedName(name) };
}
