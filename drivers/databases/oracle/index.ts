import type { Context } from '../../../lib/core/contracts/context.js';
import type { ConnectOptions, Database, DatabaseDriver } from '../../../lib/core/contracts/database.js';
import { ServerError } from '../../../lib/core/contracts/server-error.js';
import { WindlassError } from '../../../lib/core/errors.js';
import { optionalPeer } from '../../shared/optional-peer.js';
import { designTable, findTable, listTables } from './catalog.js';
import { declarationsOf } from './declarations.js';
import { newDialect } from './dialect.js';
import type { WarningStep } from './identity.js';
import { loaderFor } from './loaders.js';
import { quoteStored, storedName } from './names.js';
import { isUnicode } from './charset.js';
import { select } from './select.js';
import { Session } from './session.js';
import { connectionAttributes } from './settings.js';
import { currentSnapshot, divide, readAsOf } from './splits.js';
import { columnOf } from './types.js';

export const oracle: DatabaseDriver = {
  connect,
  // The names come from a model and not from the catalog, so they are converted to Oracle's case.
  ddl: { dialect: { ...newDialect(), quote: (name) => quoteStored(storedName(name)) }, declarationsOf },
};

/** A PL/SQL routine needs its last semicolon back, which was removed when the script was split. */
const ROUTINE = /^create\b[^;(]*?\b(?:trigger|function|procedure)\b.*\bend(?:\s+\S+)?$/is;

/** Containers of one image share every name except the host's. */
const IDENTITY = `SELECT 'oracle', ${['SERVER_HOST', 'DB_UNIQUE_NAME', 'DB_DOMAIN', 'CON_NAME']
  .map((name) => `sys_context('USERENV', '${name}')`)
  .join(', ')} FROM dual`;

async function connect(url: string, options: ConnectOptions, context: Context): Promise<Database> {
  const { label, purpose, timeout, leader } = options;
  const attributes = connectionAttributes(url, timeout);
  const { default: library } = await optionalPeer(import('oracledb'), 'oracledb', label);
  if (!library.thin)
    throw new WindlassError(
      'USAGE',
      `${label} needs oracledb in thin mode, but this program has switched it to thick mode`,
    );
  const session = await Session.open(library, attributes, options, context);
  if (leader?.snapshot) {
    await readAsOf(session, leader.snapshot).catch(async (error: unknown) => {
      await session.close();
      throw error;
    });
  }
  const dialect = newDialect();
  const anyText = isUnicode(session) ? 'CLOB' : 'NCLOB';
  let snapshot = leader?.snapshot;
  return {
    dialect,
    findTable: (name) => findTable(session, name, purpose === 'write'),
    identity: async () => (await session.rows(IDENTITY))[0]?.join('/'),
    designTable: (name, columns) => designTable(session, name, columns),
    listTables: (schema) => listTables(session, schema),
    select: (query) => select(session, query),
    exportSnapshot: async () => (snapshot ??= await currentSnapshot(session)),
    divide: (request) => divide(session, request),
    plainColumn: (name, type) => columnOf(name, type === 'LONG' ? 'NUMBER(18,0)' : anyText, session.charset),
    async execute({ sql, undo, warning: ifFound }: WarningStep) {
      if (undo !== undefined) await session.dropAtClose(undo);
      const { rowsAffected = 0, warning, rows } = await session.run(ROUTINE.test(sql) ? `${sql};` : sql);
      // A routine that does not compile is created all the same.
      if (warning) throw new ServerError('other', label, warning.message);
      if (ifFound !== undefined && rows?.length) context.warn(ifFound);
      return rowsAffected;
    },
    firstRow: async (sql) => (await session.run<unknown[]>(sql, {}, { maxRows: 1 })).rows![0],
    async commit(sql) {
      await session.run(sql);
    },
    loader: (table, columns, loaderOptions) => loaderFor(session, dialect, table, columns, loaderOptions),
    close: () => session.close(),
  };
}
