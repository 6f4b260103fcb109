import type { Contest, Context, Route } from '../route.js';
import { SqliteTable } from '../sqlite-table.js';

export const csvToSqlite: Route = {
  name: 'csv-to-sqlite',
  peerName: 'sqlite3 .import',
  peerProgram: 'sqlite3',
  servers: [],
  fills: 'sqlite',

  setUp(context: Context): Contest {
    const target = new SqliteTable(context);
    return {
      windlass: target.windlassLoad(),
      peer: target.import(),
      reset: () => target.create(),
      fingerprint: () => target.fingerprint(),
    };
  },
};
