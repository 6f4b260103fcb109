import { isUtf8 } from 'node:buffer';
import type Sqlite from 'better-sqlite3';
import { isUtf8Database } from './catalog.js';

/** A SELECT that runs the query once more, whose columns it calls c0, c1 and so on. */
export function selectOver(sql: string, width: number, list: string): string {
  const names = Array.from({ length: width }, (_, at) => `c${at}`).join(', ');
  return `WITH windlass_query (${names}) AS (${sql}\n) SELECT ${list} FROM windlass_query`;
}

/**
 * Whether a row's text is invalid UTF-8. The library turns that into U+FFFD, which is also a character that text
 * may hold. Rows must be asked about in order.
 */
export function invalidTextFinder(cursor: () => Iterator<Buffer | null>): (row: number) => boolean {
  let texts: Iterator<Buffer | null> | undefined;
  let position = 0;
  return (row) => {
    texts ??= cursor();
    for (; position < row; position++) texts.next();
    position++;
    const bytes = texts.next().value as Buffer | null | undefined;
    return bytes instanceof Buffer && !isUtf8(bytes);
  };
}

export function columnAsBytes(
  connection: Sqlite.Database,
  sql: string,
  width: number,
  column: number,
): Iterator<Buffer | null> {
  if (!isUtf8Database(connection)) return [].values();
  // Asking for every column keeps the plan, and so the order, of the query itself.
  return connection
    .prepare<[], Buffer | null>(selectOver(sql, width, `CAST(c${column} AS BLOB), *`))
    .pluck()
    .iterate();
}
