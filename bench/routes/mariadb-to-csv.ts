import { rm } from 'node:fs/promises';
import type { Command } from '../../scripts/servers/sandbox.js';
import { redirected, windlassCopy } from '../commands.js';
import { csvFingerprint, duckdbOn, fingerprintSql, textsOf, valueOf } from '../duckdb.js';
import { MariadbTable, type MysqlFamily } from '../mariadb-table.js';
import type { Contest, Context, Route } from '../route.js';
import { charsetFlags, type Column, type Table } from '../table.js';

const OUTPUT = 'out.csv';

export const mariadbToCsv = exportRoute('mariadb');
export const mysqlToCsv = exportRoute('mysql');

function exportRoute(family: MysqlFamily): Route {
  return {
    name: `${family}-to-csv`,
    peerName: `${family} --quick --batch`,
    servers: [family],

    async setUp(context: Context): Promise<Contest> {
      const { sandbox, table } = context;
      const source = new MariadbTable(context, family);
      await source.createFilled();
      return {
        windlass: windlassCopy(source.location, OUTPUT, ...charsetFlags(table, '--out')),
        peer: redirected(source.client(source.selectStatement(), '--quick'), OUTPUT),
        reset: () => rm(sandbox.path(OUTPUT), { force: true }),
        fingerprint: (side) =>
          sandbox.run((side === 'peer' ? batchFingerprint : csvFingerprint)(table, OUTPUT)),
      };
    },
  };
}

/** The client writes tabs and escapes, not CSV. */
function batchFingerprint(table: Table, file: string): Command {
  const dialect = `delim = '\t', quote = '', escape = '', nullstr = 'NULL'`;
  return duckdbOn(file, table, (path) =>
    fingerprintSql(table, textsOf(table, path, dialect), (column) => valueOf(column, unescaped(column))),
  );
}

function unescaped({ name, mariadb }: Column): string {
  if (!/TEXT|JSON/.test(mariadb)) return name;
  return String.raw`replace(replace(replace(${name}, '\\', chr(1)), '\n', chr(10)), chr(1), '\')`;
}
