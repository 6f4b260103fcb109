import { rm } from 'node:fs/promises';
import { windlassCopy } from '../commands.js';
import { MariadbTable } from '../mariadb-table.js';
import { PostgresTable } from '../postgres-table.js';
import type { Contest, Context, Route } from '../route.js';
import { createTableSql, csvFile } from '../table.js';

const NAMES = ['part_a', 'part_b', 'part_c', 'part_d'];
const FILE = 'together.db';

interface Target {
  url: string;
  /** Leaves the tables missing, or empty where they cannot be created in a transaction. */
  reset(): Promise<unknown>;
  run(sql: string): Promise<string>;
}

/** A pattern of four PostgreSQL tables, committed together against one by one. */
export const togetherRoutes: readonly Route[] = (['postgres', 'mariadb', 'sqlite'] as const).map(
  (database) => ({
    name: `together-${database}`,
    peerName: 'windlass --commit each',
    servers: database === 'mariadb' ? ['postgres', 'mariadb'] : ['postgres'],

    async setUp(context: Context): Promise<Contest> {
      for (const name of NAMES) {
        const source = new PostgresTable(context, name);
        await source.create();
        await source.run(source.copyStatement('FROM', csvFile(context.table)), `VACUUM FREEZE ${name}`);
      }
      const target = targetIn(database, context);
      const copy = [`${context.servers.postgres!.url}#part_*`, `${target.url}#copy_*`] as const;
      const totals = NAMES.map((name) => `SELECT count(*), sum(qty), max(id) FROM copy_${name}`);
      return {
        windlass: windlassCopy(...copy),
        peer: windlassCopy(...copy, '--commit', 'each'),
        reset: () => target.reset(),
        fingerprint: () => target.run(totals.join(' UNION ALL ')),
      };
    },
  }),
);

function targetIn(database: 'postgres' | 'mariadb' | 'sqlite', context: Context): Target {
  const { sandbox, servers, table } = context;
  if (database === 'sqlite') {
    return {
      url: `sqlite:${FILE}`,
      reset: () => rm(sandbox.path(FILE), { force: true }),
      run: (sql) => sandbox.run(['sqlite3', '-init', '/dev/null', FILE, sql]),
    };
  }
  const client = database === 'postgres' ? new PostgresTable(context) : new MariadbTable(context);
  const names = NAMES.map((name) => `copy_${name}`);
  const then =
    database === 'postgres'
      ? []
      : [
          'SET GLOBAL local_infile = ON',
          ...names.map((name) => `${createTableSql({ ...table, name }, database)} CHARACTER SET utf8mb4`),
        ];
  return {
    url: servers[database]!.url,
    reset: () => client.run([`DROP TABLE IF EXISTS ${names.join(', ')}`, ...then].join('; ')),
    run: (sql) => client.run(sql),
  };
}
