import { messageOf, WindlassError } from '../../core/errors.js';
import { withoutValues } from '../../core/redaction.js';
import { positionOf } from '../position.js';
import { valueText } from '../value-text.js';
import type { StepResult } from './stage.js';

/** A user's function, which is given the operator's value arguments after its own. */
export type UserFunction<Own extends unknown[], Values extends unknown[], Result> = (
  ...args: [...Own, ...Values]
) => Result | PromiseLike<Result>;

export function requireFunction(operator: string, given: unknown): void {
  if (typeof given !== 'function') throw new WindlassError('USAGE', `${operator} needs a function`);
}

/** The failure of an operator at a record. An error that has a position keeps it. */
export function operatorError(operator: string, record: unknown, cause: unknown): WindlassError {
  if (cause instanceof WindlassError && cause.source !== undefined) return cause;
  const position = positionOf(record);
  const where = position ? `${position.origin.name}, ${position.origin.unit} ${position.line}: ` : '';
  const details = { source: position?.origin.name, line: position?.line };
  const start = `${where}${operator} failed: `;
  const values = Object.values(record ?? {})
    .map((value) => valueText(value))
    .filter((text) => typeof text === 'string');
  return new WindlassError('OPERATOR', start + messageOf(cause), {
    ...details,
    redacted: start + withoutValues(messageOf(cause), values),
    ...(typeof cause !== 'string' && { cause }),
  });
}

/**
 * A step that calls a user's function on each record, and then `next` with its result, once that is there.
 * What the function throws names the record's position.
 */
export function calling<Record, Result>(
  operator: string,
  call: (record: Record) => Result | PromiseLike<Result>,
  next: (result: Result, record: Record) => StepResult,
): (record: Record) => StepResult {
  return (record) => {
    let result;
    try {
      result = call(record);
    } catch (error) {
      throw operatorError(operator, record, error);
    }
    if (!isPromise(result)) return next(result, record);
    return Promise.resolve(result).then(
      (settled) => next(settled, record),
      (error: unknown) => Promise.reject(operatorError(operator, record, error)),
    );
  };
}

function isPromise<Result>(result: Result | PromiseLike<Result>): result is PromiseLike<Result> {
  return typeof (result as Partial<PromiseLike<Result>> | undefined)?.then === 'function';
}
