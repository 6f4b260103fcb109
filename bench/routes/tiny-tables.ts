import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { windlassCopy } from '../commands.js';
import { PostgresTable } from '../postgres-table.js';
import type { Contest, Context, Route } from '../route.js';

const ROWS = 10;
const OUTPUT = 'out';

/** The peer copies a third of the tables, so a ratio of 3 or less shows that time grows no faster than their number. */
export const tinyTablesSqlite: Route = {
  name: 'tiny-tables-sqlite',
  peerName: 'windlass, 500 tables',
  servers: [],

  setUp({ sandbox }: Context): Contest {
    const counts = { windlass: 1500, peer: 500, floor: 0 };
    for (const count of [counts.windlass, counts.peer])
      new Sqlite(sandbox.path(`${count}.db`)).exec(`BEGIN; ${tablesSql(count)} COMMIT`).close();
    return {
      windlass: windlassCopy(`sqlite:${counts.windlass}.db#*`, `${OUTPUT}/`),
      peer: windlassCopy(`sqlite:${counts.peer}.db#*`, `${OUTPUT}/`),
      reset: () => rm(sandbox.path(OUTPUT), { recursive: true, force: true }),
      fingerprint: async (side) => `${(await rowsIn(sandbox.path(OUTPUT))) / counts[side]} rows a table`,
    };
  },
};

export const tinyTablesPostgres: Route = {
  name: 'tiny-tables-postgres',
  peerName: 'pg_dump -Fd',
  servers: ['postgres'],

  async setUp(context: Context): Promise<Contest> {
    const { sandbox, servers } = context;
    const { bin, url } = servers.postgres!;
    const tables = new PostgresTable(context, 'tiny.*');
    const schema = 'DROP SCHEMA IF EXISTS tiny CASCADE; CREATE SCHEMA tiny; SET search_path = tiny;';
    await writeFile(sandbox.path('tiny.sql'), `${schema} ${tablesSql(400)}`);
    await sandbox.run(tables.psql([], '--single-transaction', '--file=tiny.sql'));
    return {
      windlass: windlassCopy(tables.location, `${OUTPUT}/`),
      peer: [join(bin, 'pg_dump'), '--format=d', '--compress=0', '--schema=tiny', `--file=${OUTPUT}`, url],
      reset: () => rm(sandbox.path(OUTPUT), { recursive: true, force: true }),
      fingerprint: async () => `${await rowsIn(sandbox.path(OUTPUT))} rows`,
    };
  },
};

function tablesSql(count: number): string {
  const rows = Array.from({ length: ROWS }, (_, id) => `(${id}, 'item ${id}', ${id}.25, '2020-01-31')`);
  return Array.from(
    { length: count },
    (_, at) => `CREATE TABLE t${at} (id integer PRIMARY KEY, name varchar(40), price numeric(10,2), day date);
      INSERT INTO t${at} VALUES ${rows.join(', ')};`,
  ).join('\n');
}

/** Counts the rows in a folder of CSV files, or in a dump. */
async function rowsIn(folder: string): Promise<number> {
  let rows = 0;
  for (const name of await readdir(folder)) {
    const text = await readFile(join(folder, name), 'latin1');
    rows += text.match(/^(\d+)[,\t]item \1[,\t]\1\.25[,\t]2020-01-31$/gm)?.length ?? 0;
  }
  return rows;
}
