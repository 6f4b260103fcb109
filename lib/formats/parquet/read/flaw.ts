import { WindlassError } from '../../../core/errors.js';

/** Why a part of a file cannot be read, said by code that does not know which part it has. */
export class Flaw extends Error {}

export function damage(what: string): Flaw {
  return new Flaw(`the file is damaged: ${what}`);
}

/** A count or size that a file states. */
export function natural(value: unknown, what: string): number {
  const number = typeof value === 'bigint' ? Number(value) : value;
  if (typeof number === 'number' && Number.isSafeInteger(number) && number >= 0) return number;
  throw damage(`${what} is missing or impossible`);
}

/** Says where a flaw is. A RangeError comes of reading past the end of a buffer. */
export function located(error: unknown, source: string, part?: string): unknown {
  const flaw = error instanceof RangeError ? damage('its data ends too soon') : error;
  if (!(flaw instanceof Flaw)) return error;
  return new WindlassError('BAD_RECORD', `${source}${part ? `, ${part}` : ''}: ${flaw.message}`, { source });
}
