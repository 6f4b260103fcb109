import type { Database } from '../../core/contracts/database.js';
import { rowsOf } from '../../core/contracts/sql.js';
import type { TableColumn } from '../../core/contracts/table.js';
import type { DivisionRequest, KeyRangeOptions, TableSplit } from '../../core/contracts/table-division.js';
import { isInteger } from '../../core/types.js';

/** What a row costs to move besides its values. */
const LEAST_CELL_BYTES = 8;

/** A column of the key. */
export interface KeyPart {
  readonly sql: string;
  /** The SQL for its value, or for the text of its literal. */
  readonly probe: string;
  readonly literal: (probed: unknown) => string;
  readonly nullable: boolean;
}

/** Returns undefined if the column's values cannot be written as SQL literals. */
export function keyPartOf(
  column: TableColumn,
  sql: string,
  rules: KeyRangeOptions,
  { dialect }: Database,
): KeyPart | undefined {
  const part = { sql, probe: sql, literal: String, nullable: column.nullable !== false };
  if (rules.literalOf) {
    const probe = rules.literalOf(sql, column);
    return probe === undefined ? undefined : { ...part, probe };
  }
  if (column.type === 'TEXT') return { ...part, literal: (text) => dialect.literal(String(text)) };
  return isInteger(column.type) || (column.type === 'DECIMAL' && column.scale === 0) ? part : undefined;
}

/** The conditions joined by AND, as a WHERE clause. */
export function whereAll(...conditions: (string | undefined)[]): string {
  const given = conditions.filter((condition) => condition !== undefined);
  // The line end keeps a comment in a condition from swallowing what follows.
  if (given.length === 1) return ` WHERE ${given[0]}\n`;
  return given.length === 0 ? '' : ` WHERE ${given.map((condition) => `(${condition}\n)`).join(' AND ')}`;
}

/**
 * Ranges with about the same number of rows, however skewed the key is. Each bound is found by stepping on from the
 * previous one, so tasks can start before all are known. The first and last ranges are open-ended, and NULLs have a
 * split of their own.
 */
export async function* keyRanges(
  database: Database,
  { table, where, sizeOf }: DivisionRequest,
  rules: KeyRangeOptions,
  key: readonly KeyPart[],
  list: string,
): AsyncGenerator<TableSplit> {
  const { from = rowsOf(table) } = rules;
  const rowAfter = (skipped: number): string =>
    rules.rowAfter?.(skipped) ?? `OFFSET ${skipped} ROWS FETCH NEXT 1 ROWS ONLY`;
  const order = key.map(({ sql }) => sql).join(', ');
  const nullable = key.filter((part) => part.nullable);
  const notNull = nullable.map(({ sql }) => `${sql} IS NOT NULL`);
  const pick = (items: string, skipped: number, ...conditions: string[]): Promise<unknown[] | undefined> =>
    database.firstRow(
      `SELECT ${items} FROM ${from}${whereAll(where, ...notNull, ...conditions)} ORDER BY ${order} ${rowAfter(skipped)}`,
    );
  const split = (...conditions: string[]): TableSplit => ({
    from: rules.from,
    condition: conditions.join(' AND ') || undefined,
  });

  // The user's SQL is inserted after `limit`, which could mistake it for a clause.
  const first = database.dialect
    .limit('SELECT ?', 1)
    .replace('?', () => `${list} FROM ${from}${whereAll(where)}`);
  const sample = await database.firstRow(first);
  if (!sample) {
    yield split();
    return;
  }
  const rowBytes = sample.reduce<number>((sum, value) => sum + bytesOf(value), 0);
  const rows =
    (where === undefined && table.estimatedRows) ||
    Number((await database.firstRow(`SELECT count(*) FROM ${from}${whereAll(where)}`))![0]);
  const step = Math.ceil(sizeOf(rows * rowBytes) / rowBytes);

  if (nullable.length > 0) yield split(nullable.map(({ sql }) => `${sql} IS NULL`).join(' OR '));
  // Without an alias, ORDER BY could sort by the selected expression instead of the column.
  const probes = key.map(({ probe }, at) => `${probe} AS windlass_${at}`).join(', ');
  let above: string[] = [];
  for (let probed; (probed = await pick(probes, step - 1, ...above));) {
    const values = probed;
    const bound = key.map(({ literal }, at) => literal(values[at]));
    // Stop if the literal does not equal the value: it might be below the previous bound, and ranges would overlap.
    if (!(await pick('1', 0, ...above, ...key.map(({ sql }, at) => `${sql} = ${bound[at]}`)))) break;
    const next = compareKey(key, bound, '>', '>');
    if (!(await pick('1', 0, next))) break;
    yield split(...notNull, ...above, compareKey(key, bound, '<', '<='));
    above = [next];
  }
  yield split(...notNull, ...above);
}

/** Compares the key with a bound, column by column, as not every database uses an index for a row value. */
function compareKey(
  key: readonly KeyPart[],
  bound: readonly string[],
  side: '<' | '>',
  last: string,
): string {
  const [{ sql }, ...rest] = key as [KeyPart, ...KeyPart[]];
  if (rest.length === 0) return `${sql} ${last} ${bound[0]}`;
  const tie = compareKey(rest, bound.slice(1), side, last);
  return `${sql} ${side}= ${bound[0]} AND (${sql} ${side} ${bound[0]} OR (${sql} = ${bound[0]} AND ${tie}))`;
}

function bytesOf(value: unknown): number {
  return Math.max(
    typeof value === 'string' || value instanceof Uint8Array ? value.length : 0,
    LEAST_CELL_BYTES,
  );
}
