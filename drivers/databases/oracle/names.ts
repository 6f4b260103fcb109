import { quoted, WindlassError } from '../../../lib/core/errors.js';

// Oracle stores a name that was not quoted in upper case, and Windlass shows it in lower case, as PostgreSQL would.

const PLAIN_UPPER = /^[A-Z][A-Z\d_$#]*$/;
const PLAIN_LOWER = /^[a-z][a-z\d_$#]*$/;

/** An object's owner and name, as the catalog has them. */
export type Names = { owner: string; name: string };

/** A stored name as users see it. */
export function displayName(stored: string): string {
  return PLAIN_UPPER.test(stored) ? stored.toLowerCase() : stored;
}

/** What a new table or column is called, so that SQL finds it without quotes. */
export function storedName(name: string): string {
  return PLAIN_LOWER.test(name) ? name.toUpperCase() : name;
}

/** Turns a stored name into a TableColumn's, and back. Unlike `displayName`, it keeps a quoted "id" apart from ID. */
export function swapCase(name: string): string {
  return PLAIN_LOWER.test(name) ? name.toUpperCase() : displayName(name);
}

export function quoteStored(stored: string): string {
  if (/["\0]/.test(stored))
    throw new WindlassError(
      'USAGE',
      `Oracle allows no double quote or NUL in a name, as in ${quoted(stored)}`,
    );
  return `"${stored}"`;
}

export function quoteColumn(name: string): string {
  return quoteStored(swapCase(name));
}

export function qualified(owner: string, name: string): string {
  return `${quoteStored(owner)}.${quoteStored(name)}`;
}
