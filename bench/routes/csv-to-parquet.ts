import { rm } from 'node:fs/promises';
import { windlassCopy } from '../commands.js';
import type { Contest, Context, Route } from '../route.js';
import { charsetFlags, csvFile } from '../table.js';
import { duckdbToParquet, fingerprintCommand } from './duckdb-parquet.js';

const OUTPUT = 'out.parquet';

export const csvToParquet: Route = {
  name: 'csv-to-parquet',
  peerName: 'DuckDB',
  servers: [],

  setUp({ table, sandbox }: Context): Contest {
    return {
      windlass: windlassCopy(csvFile(table), OUTPUT, ...charsetFlags(table, '--in')),
      peer: duckdbToParquet(table, OUTPUT),
      reset: () => rm(sandbox.path(OUTPUT), { force: true }),
      fingerprint: () => sandbox.run(fingerprintCommand(table, `read_parquet('${OUTPUT}')`)),
    };
  },
};
