import { rm } from 'node:fs/promises';
import { windlassCopy } from '../commands.js';
import { csvFingerprint, duckdb } from '../duckdb.js';
import type { Contest, Context, Route } from '../route.js';
import { declaredParquet } from './duckdb-parquet.js';

const INPUT = 'in.parquet';
const OUTPUT = 'out.csv';

export const parquetToCsv: Route = {
  name: 'parquet-to-csv',
  peerName: 'DuckDB',
  servers: [],

  async setUp({ table, sandbox }: Context): Promise<Contest> {
    await sandbox.run(declaredParquet(table, INPUT));
    // DuckDB's own text for a blob is longer than hexadecimal digits.
    const values = table.columns.map(({ name, postgres }) => (postgres === 'bytea' ? `hex(${name})` : name));
    return {
      windlass: windlassCopy(INPUT, OUTPUT),
      peer: duckdb(`COPY (SELECT ${values.join(', ')} FROM read_parquet('${INPUT}')) TO '${OUTPUT}'`),
      reset: () => rm(sandbox.path(OUTPUT), { force: true }),
      fingerprint: () => sandbox.run(csvFingerprint({ ...table, charset: undefined }, OUTPUT)),
    };
  },
};
