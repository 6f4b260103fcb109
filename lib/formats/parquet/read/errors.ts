import { WindlassError } from '../../../core/errors.js';

/** Why a part of a file cannot be read, said by code that does not know which part it has. */
export class ParquetError extends Error {}

export function damaged(what: string): ParquetError {
  return new ParquetError(`the file is damaged: ${what}`);
}

/** A count or size that a file states. */
export function requireCount(value: unknown, what: string): number {
  const number = typeof value === 'bigint' ? Number(value) : value;
  if (typeof number === 'number' && Number.isSafeInteger(number) && number >= 0) return number;
  throw damaged(`${what} is missing or impossible`);
}

/** Says where a flaw is. A RangeError comes of reading past the end of a buffer. */
export function withPosition(error: unknown, source: string, part?: string): unknown {
  const reason = error instanceof RangeError ? damaged('its data ends too soon') : error;
  if (!(reason instanceof ParquetError)) return error;
  return new WindlassError('BAD_RECORD', `${source}${part ? `, ${part}` : ''}: ${reason.message}`, {
    source,
  });
}
