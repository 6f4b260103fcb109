import type Sqlite from 'better-sqlite3';
import type { Loader, LoaderOptions } from '../../../lib/core/contracts/database.js';
import type { Table, TableColumn } from '../../../lib/core/contracts/table.js';
import type { Batch } from '../../../lib/core/batch.js';
import { Binder } from './bindings.js';
import { isUtf8Database } from './catalog.js';
import { dialect } from './dialect.js';
import type { Session } from './session.js';

/** Each call into the library costs about as much as a row, and much longer statements are slower again. */
const CELLS_PER_STATEMENT = 500;

export function loaderFor(
  session: Session,
  table: Table,
  columns: readonly TableColumn[],
  { insertRows }: LoaderOptions,
): Loader {
  const groupRows = Math.min(insertRows ?? Infinity, Math.ceil(CELLS_PER_STATEMENT / columns.length));
  const sqlFor = (tuple: string, rows: number): string =>
    `${dialect.insertInto(table, columns)} VALUES ${Array(rows).fill(tuple).join(', ')}`;
  const statements = new Map<number, Sqlite.Statement>();
  let known: Binder | undefined;

  function insert(connection: Sqlite.Database, binder: Binder, batch: Batch): number {
    let count = 0;
    for (let row = 0, group; row < batch.rows; row += group) {
      group = batch.rows - row >= groupRows ? groupRows : 1;
      if (!statements.has(group)) statements.set(group, connection.prepare(sqlFor(binder.tuple, group)));
      const { changes } = statements.get(group)!.run(...binder.parameters(batch, row, row + group));
      // What a view's trigger stores is not counted.
      count += table.isView ? group : changes;
    }
    return count;
  }

  return {
    statement: sqlFor(`(${columns.map(() => '?').join(', ')})`, 1),
    batchesPerCall: 1,
    async load(batches) {
      let count = 0;
      // While rows are staged, this is the one read of the file, and another load may have locked that.
      const binder = (known ??= new Binder(columns, await session.run(isUtf8Database)));
      // A batch that failed halfway cannot be tried again.
      for await (const batch of batches)
        count += await session.run((connection) => insert(connection, binder, batch), true);
      return count;
    },
  };
}
