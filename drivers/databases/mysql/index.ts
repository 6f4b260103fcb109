import type { Context } from '../../../lib/core/contracts/context.js';
import type { ConnectOptions, Database, DatabaseDriver } from '../../../lib/core/contracts/database.js';
import { designTable, findTable, identityOf, listTables } from './catalog.js';
import { declarationsOf } from './declarations.js';
import { dialect } from './dialect.js';
import { lacksTransactionsIn } from './engines.js';
import { inlineRowsOf } from './inline-rows.js';
import { loaderFor } from './loaders.js';
import { isDynamicStep } from './dynamic-step.js';
import { beginReading, select } from './select.js';
import { Session } from './session.js';
import { clientConfigs } from './settings.js';
import { MysqlSkippingLoader } from './skipping-loader.js';
import { keyRules } from './splits.js';
import { columnOf } from './types.js';
import { readUncommitted } from './uncommitted.js';

export const mysql: DatabaseDriver = {
  connect,
  ddl: { dialect, declarationsOf: (columns) => declarationsOf(columns, false) },
};

/** Only the DDL differs from `mysql`. A connection asks the server which of the two it is. */
export const mariadb: DatabaseDriver = {
  connect,
  ddl: { dialect, declarationsOf: (columns) => declarationsOf(columns, true) },
};

async function connect(url: string, options: ConnectOptions, context: Context): Promise<Database> {
  const writes = options.purpose === 'write';
  const open = (): Promise<Session> =>
    Session.open(clientConfigs(url, writes, options.timeout), options, context);
  const session = await open();
  let reading: Promise<void> | undefined;
  return {
    dialect,
    findTable: (name) => findTable(session, name, writes),
    designTable: (name, columns) => designTable(session, name, columns),
    async select(query) {
      await (reading ??= beginReading(session, options));
      return select(session, query);
    },
    keepsSnapshot: true,
    readUncommitted: (rows) => readUncommitted(session, rows, open),
    divide: async () => keyRules,
    listTables: (schema) => listTables(session, schema),
    plainColumn: (name, type) =>
      columnOf(name, type === 'LONG' ? 'bigint' : 'longtext CHARACTER SET utf8mb4', session.server.isMariaDb),
    async execute(step) {
      if (isDynamicStep(step)) return step.run(session).then(() => 0);
      const { sql, exact, undo } = step;
      session.undo ??= undo;
      return exact ? session.runExactly(sql) : ((await session.query(sql)).affectedRows ?? 0);
    },
    firstRow: async (sql) => (await session.rows(sql))[0],
    lacksTransactionsIn: (sql) => lacksTransactionsIn(session, sql),
    async commit(sql) {
      await session.query(sql);
      session.undo = undefined;
    },
    loader: (table, columns, loaderOptions) => loaderFor(session, table, columns, loaderOptions),
    // IGNORE would keep what a trigger has done for a row that is then skipped.
    skippingLoader: (table, columns, loaderOptions) =>
      table.hasTriggers || table.mayHideTriggers || table.lacksTransactions !== undefined
        ? undefined
        : new MysqlSkippingLoader(session, table, columns, loaderOptions),
    inlineRows: inlineRowsOf(session),
    identity: () => identityOf(session),
    reuse: {
      reset() {
        reading = undefined;
        return session.reset();
      },
      resume: (label) => session.resume(label),
    },
    close: () => session.close(),
  };
}
