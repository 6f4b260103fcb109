import type { Context } from '../../../lib/core/contracts/context.js';
import type { ConnectOptions, Database, DatabaseDriver } from '../../../lib/core/contracts/database.js';
import { WindlassError } from '../../../lib/core/errors.js';
import { designTable, findTable, listTables } from './catalog.js';
import { declarationsOf } from './declarations.js';
import { dialect } from './dialect.js';
import { loaderFor } from './loaders.js';
import { beginReading, select } from './select.js';
import { Session } from './session.js';
import { clientConfig } from './settings.js';
import { checkSources } from './source-checks.js';
import { keyRules } from './splits.js';
import { columnOf } from './types.js';

export const sqlserver: DatabaseDriver = { connect, ddl: { dialect, declarationsOf } };

/** Servers in containers may share a name, so the database's own GUID and time of creation are added. */
const IDENTITY = `
  SELECT 'sqlserver', CONVERT(nvarchar(128), SERVERPROPERTY('ServerName')), name,
    CONVERT(varchar(36), service_broker_guid), CONVERT(varchar(30), create_date, 126)
  FROM sys.databases WHERE name = DB_NAME()`;

async function connect(url: string, options: ConnectOptions, context: Context): Promise<Database> {
  const session = await Session.open(clientConfig(url, options.timeout), options, context);
  let reading: Promise<void> | undefined;
  return {
    dialect,
    findTable: (name) => findTable(session, name),
    identity: async () => (await session.rows(IDENTITY))[0]?.join('/'),
    designTable: (name, columns) => designTable(session, name, columns),
    async select(query) {
      if (options.purpose === 'read') {
        const { isInMemory } = await checkSources(session, query.sql, options, context);
        // Such a table refuses the isolation level of a transaction, and one statement sees one moment of it anyway.
        if (!isInMemory || !query.columns) await (reading ??= beginReading(session, options, query));
      }
      return select(session, query);
    },
    divide: async () => keyRules,
    listTables: (schema) => listTables(session, schema),
    plainColumn: (name, type) => columnOf(name, type === 'LONG' ? 'bigint' : 'nvarchar(max)'),
    async execute({ sql, exact, noWait }) {
      if (exact) return Number((await session.change({ sql: `${sql}; SELECT ROWCOUNT_BIG()` }))[0]);
      // A MERGE needs its semicolon.
      const statement = noWait ? { sql: `SET LOCK_TIMEOUT 0; ${sql}`, parameters: [] } : { sql: `${sql}\n;` };
      return (await session.run(statement)).count;
    },
    firstRow: async (sql) => (await session.run({ sql })).rows[0],
    async commit(sql) {
      // In a nested transaction, COMMIT only counts down.
      if ((await session.run({ sql: `${sql}; SELECT @@TRANCOUNT` })).rows[0]![0] !== 0)
        throw new WindlassError('UNSAFE', `${options.label}: a statement left a transaction of its own open`);
    },
    loader: (table, columns, loaderOptions) => loaderFor(session, table, columns, loaderOptions),
    close: async () => session.close(),
  };
}
