import { findDuckdb } from '../scripts/servers/programs.js';
import type { Command } from '../scripts/servers/sandbox.js';
import { redirected } from './commands.js';
import type { Column, Table } from './table.js';

/** DuckDB knows PostgreSQL's other types by the same names. */
const TYPES: Record<string, string> = { jsonb: 'varchar', 'int[]': 'varchar' };

export function duckdb(sql: string): Command {
  const program = findDuckdb();
  if (!program) throw new Error('DuckDB is missing; install it with: scripts/install-servers duckdb');
  return ['env', 'TZ=UTC', program, '-bail', '-init', '/dev/null', '-csv', '-noheader', '-c', sql];
}

/** Runs SQL on a file, given its quoted path. `iconv` first converts a file that is not in UTF-8. */
export function duckdbOn(file: string, { charset }: Table, sqlFor: (path: string) => string): Command {
  if (!charset) return duckdb(sqlFor(`'${file}'`));
  return redirected(['iconv', '-f', charset.iconv, '-t', 'UTF-8', file], duckdb(sqlFor(`'/dev/stdin'`)));
}

/** A file with a header, as a relation of text. */
export function textsOf({ columns }: Table, path: string, dialect = `quote = '"', escape = '"'`): string {
  const types = columns.map(({ name }) => `${name}: 'varchar'`).join(', ');
  return `read_csv(${path}, header = true, auto_detect = false, columns = {${types}}, ${dialect})`;
}

/** The column's value, from any side's text for it. */
export function valueOf({ name, postgres, pattern }: Column, text = name): string {
  if (postgres === 'bytea') return `unhex(replace(${text}, '\\x', ''))`;
  const type = TYPES[postgres] ?? postgres;
  return pattern
    ? `coalesce(try_strptime(${text}, '${pattern}')::${type}, try_cast(${text} AS ${type}))`
    : `${text}::${type}`;
}

/** The sides spell values differently, so they are compared as the table declares them, in any order. */
export function fingerprintSql(
  { columns }: Table,
  relation: string,
  value = (column: Column) => valueOf(column),
): string {
  return `SELECT count(*), sum(hash(${columns.map(value).join(', ')})) FROM ${relation}`;
}

export function csvFingerprint(table: Table, file: string): Command {
  // DuckDB's threads may start inside a quoted text of several lines.
  const dialect = `quote = '"', escape = '"', parallel = false`;
  return duckdbOn(file, table, (path) => fingerprintSql(table, textsOf(table, path, dialect)));
}
