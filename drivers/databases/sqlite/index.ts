import { resolve } from 'node:path';
import { unescape } from 'node:querystring';
import type Sqlite from 'better-sqlite3';
import type { Context } from '../../../lib/core/contracts/context.js';
import type { ConnectOptions, Database, DatabaseDriver } from '../../../lib/core/contracts/database.js';
import type { Step } from '../../../lib/core/contracts/dialect.js';
import { WindlassError } from '../../../lib/core/errors.js';
import { designTable, findTable, listTables } from './catalog.js';
import { fitDecimals } from './decimals.js';
import { dialect } from './dialect.js';
import { loaderFor } from './loaders.js';
import { select } from './select.js';
import { Session } from './session.js';
import { SqliteSkippingLoader } from './skipping-loader.js';
import { blocksWriters, keyRules } from './splits.js';
import { columnOf, declarationOf } from './types.js';

export const sqlite: DatabaseDriver = {
  connect,
  ddl: { dialect, declarationsOf: (columns) => columns.map(declarationOf) },
};

async function connect(url: string, options: ConnectOptions, context: Context): Promise<Database> {
  if (url.includes('?'))
    throw new WindlassError(
      'USAGE',
      "a SQLite location takes no parameters; a ? in the file's name is written %3F",
    );
  const path = unescape(url.replace(/^sqlite:(?:\/\/)?/i, ''));
  if (path === '' || path === ':memory:')
    throw new WindlassError('USAGE', 'a SQLite location needs a file, as in sqlite:shop.db#orders');
  const session = new Session(resolve(path), options, context);
  return {
    dialect,
    findTable: async (name) =>
      session.exists
        ? session.run((connection) => findTable(connection, name, options.purpose === 'write'))
        : undefined,
    designTable: async (name, columns) => designTable(name, columns),
    fitColumns: (table) => session.run((connection) => fitDecimals(connection, table)),
    identity: async () => `sqlite:${session.realPath}`,
    select: (query) => select(session, query, options.zone, context),
    blocksWriters: () => session.run(blocksWriters),
    keepsSnapshot: true,
    divide: ({ table }) => session.run((connection) => keyRules(connection, table)),
    listTables: (schema) => session.run((connection) => listTables(connection, schema)),
    plainColumn: (name, type) => columnOf(name, declarationOf({ name, type })),
    execute: (step) => session.run((connection) => execute(connection, step), step.noWait),
    firstRow: (sql) => session.run((connection) => connection.prepare<[], unknown[]>(sql).raw().get()),
    commit: (sql) => session.commit(sql),
    loader: (table, columns, loaderOptions) => loaderFor(session, table, columns, loaderOptions),
    reuse: session,
    // Shorter statements would refuse rows that refer to later ones. A view may lead to such a table.
    skippingLoader: (table, columns) =>
      table.isView || table.refersToItself ? undefined : new SqliteSkippingLoader(session, table, columns),
    close: async () => session.close(),
  };
}

function execute(connection: Sqlite.Database, { sql, endsTransaction }: Step): number {
  // Some errors roll the transaction back by themselves.
  return endsTransaction === 'ROLLBACK' && !connection.inTransaction
    ? 0
    : connection.prepare(sql).run().changes;
}
