import { type Failure, ServerError } from '../../../lib/core/contracts/server-error.js';
import { codeOf, messageOf, WindlassError } from '../../../lib/core/errors.js';
import type { TableName } from '../../../lib/core/names.js';
import { displayName } from './names.js';

/** Too large, not a number, date or JSON, or not of the character set. */
const BAD_VALUES = new Set([
  1426, 1438, 1461, 1722, 1830, 1839, 1841, 1843, 1847, 1858, 1861, 1867, 1873, 1877, 12_713, 12_899, 22_835,
  40_441, 40_473, 64_203,
]);

/** Unique, NULL, view check, CHECK, foreign keys, deferred to the commit, no partition, NULL in its key. */
const CONSTRAINTS = new Set([1, 1400, 1407, 1402, 2290, 2291, 2292, 2091, 14_400, 14_401, 14_402, 14_300]);

/** Locks, deadlocks, a snapshot older than the table's definition, a lost race. */
const BUSY = new Set([54, 60, 1466, 2049, 4020, 4021, 8177, 30_006]);

/** Too few privileges, as versions before and from 23 say it, and no quota in a tablespace. */
const DENIED = new Set([1031, 41_900, 1950]);

export const NO_SUCH_TABLE = 942;

/** The library's codes for a closed or broken connection, under which it also puts the server's. */
const LOST = /^NJS-(?:003|50[01]|513|521)$/;

/** No listener, no answer, or a service that has not registered yet. */
const UNREACHABLE = /^NJS-(?:50[34]|51[0189]|530)$/;

/** Out of sessions or processes, starting, or stopping. */
const NOT_READY = new Set([18, 20, 1033, 1034, 1089, 1090, 1109]);

/** The ORA- number of an error. For a refused row of an array insert, the library gives it only in the message. */
export function numberOf(error: unknown): number {
  const original = (error instanceof ServerError ? error.cause : error) as { errorNum?: number } | undefined;
  return original?.errorNum || Number(/\bORA-(\d+)/.exec(messageOf(error))?.[1]);
}

/** `row` is the index of the row that an array insert names. */
export function serverError(label: string, error: unknown, row?: number): WindlassError {
  if (error instanceof WindlassError) return error;
  const reason = messageOf(error)
    .replace(/\s*Help: https:\S+/g, '')
    .trim();
  const number = numberOf(error);
  const failure = failureOf(error, number);
  // The server names the column only in the message.
  const [, column] = /"[^"]+"\."[^"]+"\."([^"]+)"/.exec(reason) ?? [];
  return new ServerError(failure, label, reason, {
    row,
    column: column && displayName(column),
    badValue: failure === 'data' && BAD_VALUES.has(number),
    cause: error,
  });
}

function failureOf(error: unknown, number: number): Failure {
  if (LOST.test(codeOf(error) ?? '')) return 'lost';
  // The numbers from 20000 are those with which a trigger refuses a row.
  if (BAD_VALUES.has(number) || CONSTRAINTS.has(number) || (number >= 20_000 && number < 21_000))
    return 'data';
  if (DENIED.has(number)) return 'denied';
  return BUSY.has(number) ? 'busy' : 'other';
}

/** Whether the server is down, starting or full, rather than refusing this client. */
export function isUnavailable(error: unknown): boolean {
  const code = codeOf(error) ?? '';
  return LOST.test(code) || UNREACHABLE.test(code) || NOT_READY.has(numberOf(error));
}

const NAME = String.raw`"[^"]+"|[\p{L}\d_$#]+`;
const LAST_QUALIFIER = new RegExp(String.raw`(${NAME})\s*\.\s*$`, 'u');
const FIRST_NAME = new RegExp(String.raw`^(${NAME})(?:\s*\.\s*(${NAME}))?`, 'u');

/** Adds the missing table's name to the error. The server gives only its byte offset in the query. */
export function withMissingTable(error: unknown, label: string, sql: string): unknown {
  if (!(error instanceof ServerError) || numberOf(error) !== NO_SUCH_TABLE) return error;
  const { offset } = error.cause as { offset?: number };
  if (!offset) return error;
  const bytes = Buffer.from(sql);
  const [, first, second] = FIRST_NAME.exec(bytes.toString('utf8', offset)) ?? [];
  if (first === undefined) return error;
  const schema = second === undefined ? LAST_QUALIFIER.exec(bytes.toString('utf8', 0, offset))?.[1] : first;
  const missingTable: TableName = { name: nameOf(second ?? first), schema: schema && nameOf(schema) };
  return new ServerError('other', label, error.reason, { missingTable, cause: error.cause });
}

function nameOf(typed: string): string {
  return displayName(typed.startsWith('"') ? typed.slice(1, -1) : typed.toUpperCase());
}
