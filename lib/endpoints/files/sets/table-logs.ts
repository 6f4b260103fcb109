import { posix } from 'node:path';
import type { StoreContext } from '../../../core/contracts/file-store.js';
import { WindlassError } from '../../../core/errors.js';
import { advice } from '../../../core/options/advice.js';
import type { Base } from './commit-mark.js';
import { below } from './set-path.js';

// These table formats keep the files of replaced, deleted and uncommitted rows, and only their log says which files are current.

export const TABLE_LOGS = new Map([
  ['_delta_log', 'a Delta'],
  ['.hoodie', 'a Hudi'],
  ['_spark_metadata', 'a Spark streaming'],
]);

/**
 * Refuses to read the Parquet files of such a table. `nearbyPaths` are those in and above the base path. All paths are
 * absolute.
 */
export async function refuseLoggedTable(
  { store, root }: Base,
  files: readonly string[],
  nearbyPaths: readonly string[],
  context: StoreContext,
): Promise<void> {
  const data = files.filter((path) => /\.parquet$/i.test(path));
  if (data.length === 0) return;
  const refusal = (table: string, kind: string): WindlassError =>
    new WindlassError(
      'UNSAFE',
      `${root}${table} is ${kind} table, whose files also hold rows that were replaced, deleted or never committed; export it with a program that reads its log, or ${advice('in', 'ignoreTableLog', true)} to read every file`,
    );

  for (const log of nearbyPaths) {
    const kind = TABLE_LOGS.get(posix.basename(log));
    const table = posix.dirname(log);
    if (kind && data.some((path) => path.startsWith(below(table, '')) && !path.startsWith(`${log}/`)))
      throw refusal(table, kind);
  }

  // Iceberg keeps `metadata` beside `data`.
  const tables = data.flatMap((path) => /^(.+)\/data\//s.exec(path)?.[1] ?? []);
  for (const table of new Set(tables)) {
    const entries = await store.list(below(table, 'metadata'), { depth: 1 }, context).catch(() => []);
    if (entries.some(({ name }) => name.endsWith('.metadata.json'))) throw refusal(table, 'an Iceberg');
  }
}
