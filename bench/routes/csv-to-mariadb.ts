import { windlassCopy } from '../commands.js';
import { MariadbTable, type MysqlFamily } from '../mariadb-table.js';
import type { Contest, Context, Route } from '../route.js';
import { charsetFlags, csvFile } from '../table.js';

export const csvToMariadb = loadRoute('mariadb');
export const csvToMysql = loadRoute('mysql');

function loadRoute(family: MysqlFamily): Route {
  return {
    name: `csv-to-${family}`,
    peerName: 'LOAD DATA LOCAL',
    servers: [family],
    fills: family,

    setUp(context: Context): Contest {
      const { table } = context;
      const target = new MariadbTable(context, family);
      return {
        windlass: windlassCopy(
          csvFile(table),
          target.location,
          '--mode',
          'append',
          ...charsetFlags(table, '--in'),
        ),
        peer: target.client(target.loadStatement()),
        reset: () => target.create(),
        fingerprint: () => target.fingerprint(),
      };
    },
  };
}
