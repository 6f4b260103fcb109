import { createHash } from 'node:crypto';

export type Names = [schema: string, table: string];

export function backQuoted(identifier: string): string {
  return `\`${identifier.replaceAll('`', '``')}\``;
}

export function qualified(schema: string, name: string): string {
  return `${backQuoted(schema)}.${backQuoted(name)}`;
}

/** Starts the name that a table has while it is being created. Its maker holds a lock of the whole name. */
export function asidePrefix(name: string): string {
  return `_windlass_${tagOf(name).slice(0, 12)}_`;
}

/** The session's sql_mode lets a backslash escape. */
export function stringLiteral(text: string): string {
  return `'${/['\\]/.test(text) ? text.replace(/['\\]/g, '\\$&') : text}'`;
}

/** Stands for a table in the name of a lock or a variable, which has at most 64 characters. */
export function tagOf(table: string): string {
  return createHash('sha256').update(table).digest('hex').slice(0, 32);
}

/** The SQL for a text's bytes in UTF-8, which compare without any collation. */
export function utf8BytesOf(sql: string): string {
  return `CAST(CONVERT(${sql} USING utf8mb4) AS BINARY)`;
}
