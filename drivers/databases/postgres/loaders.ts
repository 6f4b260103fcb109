import type { Loader, LoaderOptions } from '../../../lib/core/contracts/database.js';
import type { Table, TableColumn } from '../../../lib/core/contracts/table.js';
import { type Batch, NULL } from '../../../lib/core/batch.js';
import { CellStrings } from '../../../lib/core/cell-strings.js';
import { arraysWriter } from './binary-writer.js';
import { copyLoader } from './copy-loader.js';
import { dialect } from './dialect.js';
import { moneyWriter } from './money.js';
import { SentIds } from './sequences.js';
import type { Session } from './session.js';

/** The protocol counts a statement's parameters in 16 bits. */
const MAX_PARAMETERS = 65_535;

export function loaderFor(
  session: Session,
  table: Table,
  columns: readonly TableColumn[],
  options: LoaderOptions,
): Loader {
  const loader = plainLoader(session, table, columns, options);
  const rewriteMoney = moneyWriter(columns);
  if (!rewriteMoney && !new SentIds(columns).isNeeded) return loader;
  return {
    ...loader,
    async load(batches) {
      const ids = new SentIds(columns);
      const count = await loader.load(prepared(batches, ids, rewriteMoney));
      await ids.note(session);
      return count;
    },
  };
}

async function* prepared(
  batches: AsyncIterable<Batch> | Iterable<Batch>,
  ids: SentIds,
  rewriteMoney: ((batch: Batch) => Batch) | undefined,
): AsyncGenerator<Batch> {
  for await (const batch of batches) {
    ids.see(batch);
    yield rewriteMoney?.(batch) ?? batch;
  }
}

function plainLoader(
  session: Session,
  table: Table,
  columns: readonly TableColumn[],
  { insertRows }: LoaderOptions,
): Loader {
  if (insertRows === undefined) return copyLoader(session, table, columns);
  const into = dialect.insertInto(table, columns);
  return insertLoader(
    session,
    arrayInserts(into, columns, insertRows) ?? listInserts(into, columns, insertRows),
  );
}

interface Inserts {
  readonly mostRows: number;
  statementFor(rows: number): string;
  valuesOf(batch: Batch): unknown[];
}

/** Sends each column as one binary array, so the server parses one short statement and no values. */
function arrayInserts(into: string, columns: readonly TableColumn[], mostRows: number): Inserts | undefined {
  const valuesOf = arraysWriter(columns);
  const arrays = columns.map(({ storage }, at) => `unnest($${at + 1}::pg_catalog.${storage}[])`);
  return valuesOf && { mostRows, statementFor: () => `${into} SELECT ${arrays.join(', ')}`, valuesOf };
}

function listInserts(into: string, columns: readonly TableColumn[], insertRows: number): Inserts {
  const width = columns.length;
  const mostRows = Math.min(insertRows, Math.floor(MAX_PARAMETERS / width));
  const tuple = (row: number): string =>
    `(${columns.map((_, column) => `$${row * width + column + 1}`).join(', ')})`;
  const statementFor = (rows: number): string =>
    `${into} VALUES ${Array.from({ length: rows }, (_, row) => tuple(row)).join(', ')}`;
  let fullStatement: string | undefined;
  return {
    mostRows,
    statementFor: (rows) => (rows === mostRows ? (fullStatement ??= statementFor(rows)) : statementFor(rows)),
    valuesOf({ bytes, cells, rows }) {
      const strings = new CellStrings(bytes);
      return Array.from({ length: rows * width }, (_, cell) =>
        cells[2 * cell] === NULL ? null : strings.utf8(cells[2 * cell]!, cells[2 * cell + 1]!),
      );
    },
  };
}

function insertLoader(session: Session, inserts: Inserts): Loader {
  const { mostRows } = inserts;
  const insert = async (batch: Batch): Promise<number> =>
    (await session.query(inserts.statementFor(batch.rows), inserts.valuesOf(batch))).rowCount ?? 0;

  return {
    statement: inserts.statementFor(1),
    batchesPerCall: 1,
    async load(batches) {
      let count = 0;
      for await (const batch of batches) {
        for (let from = 0; from < batch.rows; from += mostRows) {
          count += await insert(batch.slice(from, Math.min(from + mostRows, batch.rows)));
        }
      }
      return count;
    },
  };
}
