import type Sqlite from 'better-sqlite3';
import type { Ordering } from '../../../lib/core/contracts/dialect.js';
import { doubleQuoted, standardSql } from '../../../lib/core/contracts/sql.js';
import { hexOf, type OrderKind, orderKindOf, ordinalOf } from '../../../lib/core/ordinal.js';
import { type Column, isInteger } from '../../../lib/core/types.js';

// SQLite holds long decimals and times as text, in any format, and its own functions keep only some of their digits.

export function addOrdinalFunction(connection: Sqlite.Database): void {
  connection.function(
    'windlass_ordinal',
    { deterministic: true, safeIntegers: true },
    (kind: OrderKind, value: string | number | bigint | Buffer | null) =>
      value === null ? null : ordinalOf(kind, String(value)),
  );
}

export function ordinalSql(kind: OrderKind, sql: string): string {
  return `windlass_ordinal('${kind}', ${sql})`;
}

export function ordering({ name, type }: Column): Ordering {
  const column = doubleQuoted(name);
  if (isInteger(type)) return { sql: column, literalOf: String };
  const ordinal = (sql: string): string => ordinalSql(orderKindOf(type)!, sql);
  return {
    sql: ordinal(column),
    literalOf: (text) => ordinal(type === 'TEXT' ? `X'${hexOf(text)}'` : standardSql.literal(text)),
  };
}
