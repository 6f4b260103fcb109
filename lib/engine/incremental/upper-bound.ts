import type { Database } from '../../core/contracts/database.js';
import { codeOf } from '../../core/errors.js';
import { type OrderKind, orderKindOf, ordinalOf } from '../../core/ordinal.js';
import { isFiniteValue, secondsOf, windowStart } from './bounds.js';
import { ColumnValues } from './column-values.js';
import { leastMissing } from './missing-rows.js';

/** Half of the default look-back, as a server may show only roughly what an open transaction has written. */
const DEFAULT_TOLERANCE: Record<OrderKind, string> = { number: '5000', moment: '5m', text: '0' };

/** How far a run reads. */
export interface UpperBound {
  /** Absent if no row may be read. */
  readonly last: string | undefined;
  /** Later rows wait for a transaction that is still open. */
  readonly waitsForTransaction: boolean;
}

/**
 * A run leaves to the next whatever is written from now on, since a read that spans several moments could miss one
 * change and see a later one. It stops earlier where an open transaction may yet commit a row that the next run would not
 * look back far enough for. There is no upper bound if the values have no greatest.
 */
export async function upperBoundOf(
  database: Database,
  values: ColumnValues,
  lookBack: string | undefined,
): Promise<UpperBound | undefined> {
  const { column } = values.at;
  const kind = orderKindOf(column.type)!;
  try {
    const last = await values.greatest();
    if (last === undefined || !isFiniteValue(column, last)) return undefined;
    const tolerance = kind === 'text' ? '0' : (lookBack ?? DEFAULT_TOLERANCE[kind]);
    const reach = windowStart(column, last, tolerance);
    const whole = { last, waitsForTransaction: false };

    const uncommitted = await leastUncommitted(database, values.only('<', reach));
    if (uncommitted !== undefined) return { last: uncommitted, waitsForTransaction: true };

    const earlier = await database.beforeOpenTransactions?.(values.rows, secondsOf(tolerance));
    if (earlier === undefined) return whole;
    const safe = await values.where(earlier).greatest();
    const isInReach = safe !== undefined && ordinalOf(kind, safe) >= ordinalOf(kind, reach);
    return isInReach ? whole : { last: safe, waitsForTransaction: true };
  } catch (error) {
    // The read itself refuses a bad value, with its true row.
    if (codeOf(error) === 'BAD_VALUE') return undefined;
    throw error;
  }
}

async function leastUncommitted(database: Database, committed: ColumnValues): Promise<string | undefined> {
  const reader = await database.readUncommitted?.(committed.rows);
  if (!reader) return undefined;
  try {
    const { column } = committed.at;
    const written = new ColumnValues({ ...committed.at, database: reader });
    return await leastMissing(written.ascending([]), committed.ascending([]), [column]);
  } finally {
    await reader.close();
  }
}
