import { readFile, rm, writeFile } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import { programPath, windlassCopy } from '../commands.js';
import type { Contest, Context, Route } from '../route.js';
import { csvChunks, csvFile } from '../table.js';
import { fingerprintCommand } from './duckdb-parquet.js';

const FORCED = ['--split-bytes', '8000000'];

export const parallelParquet = parallelRoute('parallel-parquet', 'out.parquet');

/** The table needs a `note` column. */
export const parallelUpdate = parallelRoute('parallel-update', 'out.csv', [
  '--transform',
  programPath('fill-note'),
]);

/** The table needs a `note` column. `--split-bytes` forces threads, which a source of the usual size would not get. */
export const parallelSlowUpdate = parallelRoute(
  'parallel-slow-update',
  'out.csv',
  ['--transform', programPath('hash-note')],
  FORCED,
);

/** Every tenth row has a cell too many. Threads are forced, to show what rejects cost in them. */
export const parallelRejects: Route = {
  name: 'parallel-rejects',
  peerName: 'windlass, serial',
  servers: [],

  async setUp({ table, rows, sandbox }: Context): Promise<Contest> {
    function* lines(count: number): Generator<string> {
      let number = 0;
      for (const line of table.lines(count)) yield ++number % 10 === 0 ? `${line},extra` : line;
    }
    await writeFile(sandbox.path('dirty.csv'), csvChunks({ ...table, lines }, rows), { flush: true });
    const serial = windlassCopy('dirty.csv', 'out.parquet', '--rejects', 'rejects.jsonl');
    return {
      windlass: [...serial, '--parallel', '2', ...FORCED],
      peer: serial,
      reset: () => rm(sandbox.path('out.parquet'), { force: true }),
      async fingerprint() {
        const rejects = crc32(await readFile(sandbox.path('rejects.jsonl')));
        return `${rejects} ${await sandbox.run(fingerprintCommand(table, "'out.parquet'"))}`;
      },
    };
  },
};

/** `--parallel 2` against the same copy without it. */
function parallelRoute(
  name: string,
  output: string,
  options: string[] = [],
  splitOptions: string[] = [],
): Route {
  return {
    name,
    peerName: 'windlass, serial',
    servers: [],

    setUp({ table, sandbox }: Context): Contest {
      return {
        windlass: windlassCopy(csvFile(table), output, ...options, '--parallel', '2', ...splitOptions),
        peer: windlassCopy(csvFile(table), output, ...options),
        reset: () => rm(sandbox.path(output), { force: true }),
        fingerprint: () => sandbox.run(fingerprintCommand(table, `'${output}'`)),
      };
    },
  };
}
