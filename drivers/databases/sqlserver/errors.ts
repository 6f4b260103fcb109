import { type Failure, ServerError } from '../../../lib/core/contracts/server-error.js';
import type { TableName } from '../../../lib/core/names.js';
import { codeOf, messageOf, WindlassError } from '../../../lib/core/errors.js';
import { isNetworkError } from '../../shared/network.js';

/** Overflow, a failed conversion, truncation, and a row or index entry that is too large. */
const BAD_VALUES = new Set([220, 232, 8115, 241, 242, 245, 8114, 8169, 2628, 8152, 511, 1946]);

/** NULL, foreign key or CHECK, view check, duplicate in an index or a key. */
const CONSTRAINTS = new Set([515, 547, 550, 2601, 2627]);

/** Deadlock, lock timeout, snapshot conflict, and the conflicts of memory-optimized tables. */
const BUSY = new Set([1205, 1222, 3960, 41_301, 41_302, 41_305, 41_325, 41_839]);

/** No permission on an object, a column or the database, or none to alter a table. */
const DENIED = new Set([229, 230, 262, 1088]);

/** A killed session, shutdown, a server that is starting or full, and Azure's failovers, limits and waking replicas. */
const UNAVAILABLE = new Set([
  596, 6005, 17_809, 18_401, 615, 4221, 10_928, 10_929, 40_197, 40_501, 40_613, 49_918, 49_919, 49_920,
]);

const NO_SUCH_OBJECT = 208;
const NEEDS_ISOLATION_HINT = 41_368;

/** On Azure it may be temporary. Elsewhere it means a wrong name, or no right. */
const CANNOT_OPEN_DATABASE = 4060;
const AZURE_HOST = /\.database\.(?:windows\.net|usgovcloudapi\.net|chinacloudapi\.cn)$/i;

/** From this severity on, the server ends the connection. */
const FATAL_CLASS = 20;

interface DriverError {
  readonly number?: number;
  readonly class?: number;
  readonly cause?: unknown;
}

/** Of several errors, the first is the cause of the others. */
function firstOf(error: unknown): DriverError {
  return (error instanceof AggregateError ? error.errors[0] : error) as DriverError;
}

/** Classifies an error from tedious. Any error that the server did not send means that the connection has failed. */
export function serverError(label: string, error: unknown): WindlassError {
  if (error instanceof WindlassError) return error;
  const cause = firstOf(error);
  const { number = 0 } = cause;
  const advice = '; set MEMORY_OPTIMIZED_ELEVATE_TO_SNAPSHOT = ON for the database';
  const reason = messageOf(cause) + (number === NEEDS_ISOLATION_HINT ? advice : '');
  // The server names the column only in the message.
  const [, column] = [515, 2628].includes(number) ? (/ column '(.+?)'[,.] /.exec(reason) ?? []) : [];
  return new ServerError(failureOf(cause), label, reason, {
    column,
    badValue: BAD_VALUES.has(number),
    missingTable: number === NO_SUCH_OBJECT ? tableNamedIn(reason) : undefined,
    cause,
  });
}

/** In every language, the message has the name in quotes and without its brackets. */
function tableNamedIn(reason: string): TableName | undefined {
  const parts = /['"](.+)['"]/.exec(reason)?.[1]!.split('.');
  return parts && { name: parts.at(-1)!, schema: parts.at(-2) || undefined };
}

function failureOf({ number, class: severity = 0 }: DriverError): Failure {
  if (number === undefined || severity >= FATAL_CLASS || UNAVAILABLE.has(number)) return 'lost';
  if (BAD_VALUES.has(number) || CONSTRAINTS.has(number)) return 'data';
  if (DENIED.has(number)) return 'denied';
  return BUSY.has(number) ? 'busy' : 'other';
}

/** Whether the server is down, starting or full, rather than refusing this client. */
export function isUnavailable(error: unknown, host: string): boolean {
  const { number = 0, cause } = error as DriverError;
  return (
    UNAVAILABLE.has(number) ||
    (number === CANNOT_OPEN_DATABASE && AZURE_HOST.test(host)) ||
    ['ETIMEOUT', 'EINSTLOOKUP'].includes(codeOf(error) ?? '') ||
    isNetworkError(cause)
  );
}
