import { rm } from 'node:fs/promises';
import { redirected, windlassCopy } from '../commands.js';
import { csvFingerprint } from '../duckdb.js';
import type { Contest, Context, Route } from '../route.js';
import { SqliteTable } from '../sqlite-table.js';
import { charsetFlags } from '../table.js';

const OUTPUT = 'out.csv';

export const sqliteToCsv: Route = {
  name: 'sqlite-to-csv',
  peerName: 'sqlite3 -csv',
  peerProgram: 'sqlite3',
  servers: [],

  async setUp(context: Context): Promise<Contest> {
    const { sandbox, table } = context;
    const source = new SqliteTable(context);
    await source.createFilled();
    const printed = table.charset
      ? redirected(source.export(), ['iconv', '-f', 'UTF-8', '-t', table.charset.iconv])
      : source.export();
    return {
      windlass: windlassCopy(source.location, OUTPUT, ...charsetFlags(table, '--out')),
      peer: redirected(printed, OUTPUT),
      reset: () => rm(sandbox.path(OUTPUT), { force: true }),
      fingerprint: () => sandbox.run(csvFingerprint(table, OUTPUT)),
    };
  },
};
