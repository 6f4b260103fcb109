import { WindlassError } from '../../../core/errors.js';

/** A problem in a file. `withPosition` adds the file and column, which the code that throws it does not know. */
export class ParquetError extends Error {}

export function damaged(what: string): ParquetError {
  return new ParquetError(`the file is damaged: ${what}`);
}

/** Validates a count or size read from a file. */
export function requireCount(value: unknown, what: string): number {
  const number = typeof value === 'bigint' ? Number(value) : value;
  if (typeof number === 'number' && Number.isSafeInteger(number) && number >= 0) return number;
  throw damaged(`${what} is missing or impossible`);
}

/** Adds the file and part to a ParquetError. A RangeError means that a read passed the end of a buffer. */
export function withPosition(error: unknown, source: string, part?: string): unknown {
  const reason = error instanceof RangeError ? damaged('its data ends too soon') : error;
  if (!(reason instanceof ParquetError)) return error;
  return new WindlassError('BAD_RECORD', `${source}${part ? `, ${part}` : ''}: ${reason.message}`, {
    source,
  });
}
