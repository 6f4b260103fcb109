import { rm } from 'node:fs/promises';
import { windlassCopy } from '../commands.js';
import { csvFingerprint } from '../duckdb.js';
import { PostgresTable } from '../postgres-table.js';
import type { Contest, Context, Route } from '../route.js';
import { charsetFlags } from '../table.js';

const OUTPUT = 'out.csv';

export const postgresToCsv = exportRoute('postgres-to-csv');

export function fetchesOf(batchGetUnit: number): Route {
  return exportRoute(`fetches-of-${batchGetUnit}`, '--in', `batchGetUnit=${batchGetUnit}`);
}

function exportRoute(name: string, ...flags: string[]): Route {
  return {
    name,
    peerName: 'psql \\copy',
    servers: ['postgres'],

    async setUp(context: Context): Promise<Contest> {
      const source = new PostgresTable(context);
      await source.createFilled();
      return {
        windlass: windlassCopy(source.location, OUTPUT, ...charsetFlags(context.table, '--out'), ...flags),
        peer: source.psql([source.copyStatement('TO', OUTPUT)]),
        reset: () => rm(context.sandbox.path(OUTPUT), { force: true }),
        fingerprint: () => context.sandbox.run(csvFingerprint(context.table, OUTPUT)),
      };
    },
  };
}
