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
  let written = 0;
  const ranges: [number, number][] = [[from, to]];
  for (let range; (range = ranges.pop());) {
    const [start, end] = range;
    if (start === end) continue;
    const outcome = await tryRange(database, start, end, work);
    if (typeof outcome === 'number') {
      written += outcome;
      continue;
    }
    const suspect = start + (outcome.row ?? Infinity);
    const middle = Math.floor((start + end) / 2);
    if (end - start === 1) await work.refuse(start, outcome);
    else if (suspect < end) ranges.push([suspect + 1, end], [suspect, suspect + 1], [start, suspect]);
    else ranges.push([middle, end], [start, middle]);
  }
  return written;
}

/** Applies a range of rows and returns its count, or undoes it and returns the data error. */
export async function tryRange(
  database: Database,
  from: number,
  to: number,
  work: RangeWork,
): Promise<number | ServerError> {
  const { savepoint, rollbackToSavepoint, releaseSavepoint } = database.dialect.transaction;
  await runSteps(database, savepoint);
  const outcome = await work.apply(from, to).catch(async (error: unknown) => {
    if (!failedAs('data', error)) throw error;
    await runSteps(database, rollbackToSavepoint);
    return error;
  });
  await runSteps(database, releaseSavepoint);
  return outcome;
}

export function faultOf({ code, reason, redactedReason, column }: ServerError): Fault {
  return { code: code === 'BAD_VALUE' ? code : 'CONSTRAINT', reason, redacted: redactedReason, column };
}
