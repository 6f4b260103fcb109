import type { Batch } from '../../core/batch.js';
import type { Context } from '../../core/contracts/context.js';
import { codeOf } from '../../core/errors.js';
import { advice } from '../../core/options/advice.js';
import { type OrderKind, orderKindOf, ordinalOf } from '../../core/ordinal.js';
import type { Column } from '../../core/types.js';
import { isFiniteValue, sourceEnd, sourceStart, windowStart } from './bounds.js';
import type { ColumnValues } from './column-values.js';
import { leastMissing } from './missing-rows.js';
import { RecentRows } from './recent-rows.js';
import type { WindowStart } from './window.js';

// Without the lookBack option, the rows before the watermark are compared, and read again only from one that is missing.

const DEFAULT_LOOK_BACK: Record<OrderKind, string> = { number: '10000', moment: '10m', text: '0' };

/** The comparison also takes in this many rows, so that a stray high value or a wide gap of ids hides none. */
const COMPARED_ROWS = 10_000;

export interface Comparison {
  readonly source: ColumnValues;
  readonly target: ColumnValues;
  /** The key at each end. It is empty if there is none, and absent if the source does not have it as it is. */
  readonly key: { readonly source: readonly Column[]; readonly target: readonly Column[] } | undefined;
  /** The source may have many rows for each that reaches the target. */
  readonly isFiltered: boolean;
}

/** Compares a table or a query with the target. */
export async function findLateRows(
  { source, target, key, isFiltered }: Comparison,
  usualStart: string,
): Promise<WindowStart> {
  const { column } = target.at;
  const { column: read, conversion } = source.at;
  const kind = orderKindOf(column.type)!;
  const byDistance = windowStart(column, usualStart, DEFAULT_LOOK_BACK[kind]);
  if (orderKindOf(read.type) !== kind) return { comparedFrom: byDistance, start: byDistance };

  const earlier = source.only('<=', sourceEnd(usualStart, read.type, conversion));
  const byRows = inOrder(kind, [
    await startOfLastRows(target.only('<', usualStart)),
    isFiltered ? await startOfLastRows(earlier) : undefined,
  ]).at(-1);
  const comparedFrom = inOrder(kind, [byDistance, byRows])[0]!;
  if (!key) return { comparedFrom, start: comparedFrom };

  const columns = [column, ...key.target];
  const sourceRows = (from: string): AsyncIterable<Batch> =>
    earlier.only('>=', sourceStart(from, column, read.type, conversion)).ascending(key.source, columns);
  const targetRows = (from: string): AsyncIterable<Batch> =>
    target.only('>=', from).only('<', usualStart).ascending(key.target);
  const [from, to] = [comparedFrom, usualStart].map((value) => ordinalOf(kind, value));
  const isCompared = (ordinal: string): boolean => ordinal >= from! && ordinal < to!;
  const late = await leastMissing(sourceRows(comparedFrom), targetRows(comparedFrom), columns, isCompared);
  if (late === undefined) return { comparedFrom, start: usualStart };
  // Without a key the window is replaced, and the late rows would make up the count for those that the source has lost.
  const gone =
    key.target.length === 0 ? await leastMissing(targetRows(late), sourceRows(late), columns) : undefined;
  return { comparedFrom, start: late, losesRows: gone !== undefined };
}

/** For a source that is read whole, notes the rows that its own will be compared with. */
export async function readRecentRows(
  target: ColumnValues,
  key: readonly Column[],
  start: string,
  context: Context,
): Promise<WindowStart> {
  const { column } = target.at;
  const kind = orderKindOf(column.type)!;
  const byDistance = windowStart(column, start, DEFAULT_LOOK_BACK[kind]);
  const comparedFrom = inOrder(kind, [byDistance, await startOfLastRows(target.only('<', start))])[0]!;
  const recent = await RecentRows.read(target, key, comparedFrom);
  if (!recent)
    context.warn(
      `${target.at.label} has too many recent rows to look for late ones; to copy those again, ${advice('transfer', 'lookBack', 'DISTANCE')}`,
    );
  return { comparedFrom, start, recent };
}

function inOrder(kind: OrderKind, values: readonly (string | undefined)[]): string[] {
  return values
    .filter((value) => value !== undefined)
    .toSorted((a, b) => (ordinalOf(kind, a) < ordinalOf(kind, b) ? -1 : 1));
}

/** A value that more rows have than are compared is left out, as they could be the whole table. */
async function startOfLastRows(values: ColumnValues): Promise<string | undefined> {
  const last = await values.last(COMPARED_ROWS + 1).catch((error: unknown) => {
    if (codeOf(error) === 'BAD_VALUE') return [];
    throw error;
  });
  return last.findLast((value) => value !== last[COMPARED_ROWS] && isFiniteValue(values.at.column, value));
}
