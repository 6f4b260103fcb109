import type { TableColumn } from '../../../lib/core/contracts/table.js';
import { dialect } from './dialect.js';

/** Wraps a user's query if the server would send any of its columns inexactly. */
export function withExactColumns(sql: string, columns: readonly TableColumn[]): string {
  if (!columns.some((column) => dialect.readColumn!(column))) return sql;
  const list = columns.map((column) => dialect.readColumn!(column) ?? dialect.quote(column.name)).join(', ');
  // A derived table keeps its order only if it has a limit.
  return `SELECT ${list} FROM (${sql}\n${hasLimit(sql) ? '' : 'LIMIT 18446744073709551615'}) AS query`;
}

function hasLimit(sql: string): boolean {
  const outline = sql.replace(new RegExp(dialect.opaqueText, 'gs'), ' ');
  let depth = 0;
  for (const [token] of outline.matchAll(/[()]|(?<![.\w$@])(?:limit|fetch)(?![\w$])/gi)) {
    if (token === '(') depth++;
    else if (token === ')') depth--;
    else if (depth === 0) return true;
  }
  return false;
}
