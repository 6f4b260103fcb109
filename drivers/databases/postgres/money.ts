import { doubleQuoted } from '../../../lib/core/contracts/sql.js';
import type { Batch } from '../../../lib/core/batch.js';
import type { PostgresColumn } from './table.js';

// The server formats money by lc_monetary. It is read as a decimal, and written as a decimal or in that format.

/** The digits of a 64-bit integer. */
const PRECISION = 19;

/** A query and its columns, with any money as a decimal. */
export function withMoneyAsDecimal(
  sql: string,
  columns: readonly PostgresColumn[],
): { readonly sql: string; readonly columns: readonly PostgresColumn[] } {
  if (!columns.some(({ money }) => money)) return { sql, columns };
  const list = columns.map(({ name, money }) => doubleQuoted(name) + (money ? '::numeric' : ''));
  return {
    sql: `SELECT ${list.join(', ')} FROM (${sql}\n) AS query`,
    columns: columns.map((column) =>
      column.money
        ? {
            ...column,
            type: 'DECIMAL',
            storage: 'numeric',
            precision: PRECISION,
            scale: column.money.scale,
            refusesNul: false,
            validate: undefined,
          }
        : column,
    ),
  };
}

/** Gives decimals the server's decimal mark, if that is not a point. The server would skip a point as a separator. */
export function moneyWriter(columns: readonly PostgresColumn[]): ((batch: Batch) => Batch) | undefined {
  const marks = columns.flatMap(({ money }, at) =>
    money && money.point !== '.' ? [{ at, point: money.point }] : [],
  );
  if (marks.length === 0) return undefined;
  return (batch) => {
    for (const { at, point } of marks) {
      for (let cell = 2 * at; cell < 2 * batch.rows * batch.width; cell += 2 * batch.width) {
        const text = batch.text(cell);
        if (text !== null && /^-?\d+\.\d+$/.test(text)) batch.rewrite(cell, text.replace('.', point));
      }
    }
    return batch;
  };
}
