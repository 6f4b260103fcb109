import { windlassCopy } from '../commands.js';
import { PostgresTable } from '../postgres-table.js';
import type { Contest, Context, Route } from '../route.js';
import { charsetFlags, csvFile } from '../table.js';

export const csvToPostgres = loadRoute('csv-to-postgres');

const BINARY_FILE = 'rows.bin';

/** Its floor is `psql` sending a binary COPY file that is already encoded. */
export const csvToPostgresWithFloor: Route = {
  ...csvToPostgres,
  async setUp(context: Context): Promise<Contest> {
    const target = new PostgresTable(context);
    const copy = (direction: string): string =>
      `\\copy ${target.name} ${direction} '${BINARY_FILE}' (FORMAT binary)`;
    const contest = await csvToPostgres.setUp(context);
    return {
      ...contest,
      floor: target.psql([`TRUNCATE ${target.name}`, copy('FROM')], '--single-transaction'),
      async reset(side) {
        // The peer has just filled the table.
        if (side === 'floor') {
          await target.run(copy('TO'));
          await context.sandbox.run(['sync', BINARY_FILE]);
        }
        await contest.reset!(side);
      },
    };
  },
};

export function insertsOf(batchPutUnit: number): Route {
  return loadRoute(`inserts-of-${batchPutUnit}`, '--out', `batchPutUnit=${batchPutUnit}`);
}

function loadRoute(name: string, ...flags: string[]): Route {
  return {
    name,
    peerName: 'psql \\copy',
    servers: ['postgres'],
    fills: 'postgres',

    async setUp(context: Context): Promise<Contest> {
      const input = csvFile(context.table);
      const target = new PostgresTable(context);
      const truncate = `TRUNCATE ${target.name}`;
      await target.create();
      return {
        windlass: windlassCopy(
          input,
          target.location,
          '--mode',
          'truncate',
          ...charsetFlags(context.table, '--in'),
          ...flags,
        ),
        peer: target.psql([truncate, target.copyStatement('FROM', input)], '--single-transaction'),
        reset: () => target.run(truncate, 'CHECKPOINT'),
        fingerprint: () => target.fingerprint(),
      };
    },
  };
}
