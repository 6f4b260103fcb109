import { createHash } from 'node:crypto';

export function backQuoted(identifier: string): string {
  return `\`${identifier.replaceAll('`', '``')}\``;
}

export function qualified(schema: string, name: string): string {
  return `${backQuoted(schema)}.${backQuoted(name)}`;
}

/** Starts the name that a table has while it is being created. Its maker holds a lock of the whole name. */
export function asidePrefix(name: string): string {
  return `_windlass_${createHash('sha256').update(name).digest('hex').slice(0, 12)}_`;
}

/** The session's sql_mode lets a backslash escape. */
export function stringLiteral(text: string): string {
  return `'${/['\\]/.test(text) ? text.replace(/['\\]/g, '\\$&') : text}'`;
}

/** Stands for a table in the name of a lock or a variable, which has at most 64 characters. */
export function tagOf(table: string): string {
  return createHash('sha256').update(table).digest('hex').slice(0, 32);
}
