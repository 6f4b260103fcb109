import { ServerError } from '../../../lib/core/contracts/server-error.js';
import type { TableName } from '../../../lib/core/names.js';
import { NO_SUCH_TABLE, numberOf } from './errors.js';
import { shown } from './names.js';

const NAME = String.raw`"[^"]+"|[\p{L}\d_$#]+`;
const LAST_QUALIFIER = new RegExp(String.raw`(${NAME})\s*\.\s*$`, 'u');
const FIRST_NAME = new RegExp(String.raw`^(${NAME})(?:\s*\.\s*(${NAME}))?`, 'u');

/** Adds the table's name to the error of a query that lacks one. The server gives only its place in the query, in bytes. */
export function withMissingTable(error: unknown, label: string, sql: string): unknown {
  if (!(error instanceof ServerError) || numberOf(error.cause) !== NO_SUCH_TABLE) return error;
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
  return shown(typed.startsWith('"') ? typed.slice(1, -1) : typed.toUpperCase());
}
