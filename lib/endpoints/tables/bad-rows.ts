import type { Database } from '../../core/contracts/database.js';
import { failedAs, type ServerError } from '../../core/contracts/server-error.js';
import type { Fault } from '../../core/fault.js';
import { runSteps } from './steps.js';

export interface RangeWork {
  /** Writes rows `from` up to `to`, and returns a count that is summed over the ranges that succeed. */
  apply(from: number, to: number): Promise<number>;
  /** Called, in order, for each row that fails by itself. */
  refuse(row: number, error: ServerError): Promise<void>;
}

/** Applies a range of rows under a savepoint, and narrows a data error down to the rows that cause it. */
export async function isolateBadRows(
  database: Database,
  from: number,
  to: number,
  work: RangeWork,
): Promise<number> {
  const { savepoint, rollbackToSavepoint, releaseSavepoint } = database.dialect.transaction;
  let written = 0;
  const ranges: [number, number][] = [[from, to]];
  for (let range; (range = ranges.pop());) {
    const [start, end] = range;
    if (start === end) continue;
    await runSteps(database, savepoint);
    try {
      written += await work.apply(start, end);
    } catch (error) {
      if (!failedAs('data', error)) throw error;
      await runSteps(database, rollbackToSavepoint);
      const suspect = start + (error.row ?? Infinity);
      const middle = Math.floor((start + end) / 2);
      if (end - start === 1) await work.refuse(start, error);
      else if (suspect < end) ranges.push([suspect + 1, end], [suspect, suspect + 1], [start, suspect]);
      else ranges.push([middle, end], [start, middle]);
    }
    await runSteps(database, releaseSavepoint);
  }
  return written;
}

export function faultOf({ code, reason, redactedReason, column }: ServerError): Fault {
  return { code: code === 'BAD_VALUE' ? code : 'CONSTRAINT', reason, redacted: redactedReason, column };
}
