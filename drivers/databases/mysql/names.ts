import { createHash } from 'node:crypto';

export type Names = [schema: string, table: string];

export function backQuoted(identifier: string): string {
  return `\`${identifier.replaceAll('`', '``')}\``;
}

export function qualified(schema: string, name: string): string {
  return `${backQuoted(schema)}.${backQuoted(name)}`;
}

/** The prefix of a table's temporary name while it is created. The session that creates it holds a lock of that name. */
export function temporaryPrefix(name: string): string {
  return `_windlass_${tagOf(name).slice(0, 12)}_`;
}

/** The session's sql_mode lets a backslash escape. */
export function stringLiteral(text: string): string {
  return `'${/['\\]/.test(text) ? text.replace(/['\\]/g, '\\$&') : text}'`;
}

/** A hash of a table's name, for the name of a lock or variable, which has at most 64 characters. */
export function tagOf(table: string): string {
  return createHash('sha256').update(table).digest('hex').slice(0, 32);
}

/** The SQL for a text's bytes in UTF-8, which compare without any collation. */
export function utf8BytesOf(sql: string): string {
  return `CAST(CONVERT(${sql} USING utf8mb4) AS BINARY)`;
}
