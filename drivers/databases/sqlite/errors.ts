import { type Failure, ServerError } from '../../../lib/core/contracts/server-error.js';
import { codeOf, messageOf, WindlassError } from '../../../lib/core/errors.js';

/** `inTransaction` is false after an error that took the whole transaction with it. */
export function serverError(label: string, error: unknown, inTransaction: boolean): WindlassError {
  if (error instanceof WindlassError) return error;
  const code = codeOf(error) ?? '';
  const reason = messageOf(error);
  let failure: Failure = 'other';
  if (code.startsWith('SQLITE_BUSY')) failure = 'busy';
  else if (/^SQLITE_(?:CONSTRAINT|MISMATCH)/.test(code) && inTransaction) failure = 'data';
  // SQLite names the column only in the message.
  const column = /^(?:UNIQUE|NOT NULL) constraint failed: [^,]*\.([^.,]+)$/.exec(reason)?.[1];
  // SQLite has no code of its own for this, and its messages are never translated.
  const name = code === 'SQLITE_ERROR' ? /^no such table: (?:main\.)?(.*)$/s.exec(reason)?.[1] : undefined;
  const missingTable = name === undefined ? undefined : { name };
  return new ServerError(failure, label, reason, {
    column,
    missingTable,
    redactedReason: reason,
    cause: error,
  });
}
