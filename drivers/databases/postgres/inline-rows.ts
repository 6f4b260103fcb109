import { escapeLiteral } from 'pg';
import type { InlineRows } from '../../../lib/core/contracts/database.js';
import { doubleQuoted } from '../../../lib/core/contracts/sql.js';
import type { Batch } from '../../../lib/core/batch.js';
import { collated } from './dialect.js';
import { moneyWriter } from './money.js';
import type { PostgresColumn } from './table.js';

export const inlineRows: InlineRows = {
  tableOf(columns: readonly PostgresColumn[], given: Batch): string {
    const batch = moneyWriter(columns)?.(given) ?? given;
    const rows = Array.from({ length: batch.rows }, (_, row) => {
      const values = columns.map(({ bareType, declaration }, at) => {
        const text = batch.text(2 * (row * batch.width + at));
        const literal = text === null ? 'NULL' : escapeLiteral(text);
        // The later rows take the types of the first.
        return row === 0 ? `${literal}::${bareType ?? declaration}` : literal;
      });
      return `(${values.join(', ')})`;
    });
    const list = columns.map(
      (column, at) => `${collated(`column${at + 1}`, column)} AS ${doubleQuoted(column.name)}`,
    );
    return `(SELECT ${list.join(', ')} FROM (VALUES ${rows.join(', ')}) AS inline)`;
  },
};
