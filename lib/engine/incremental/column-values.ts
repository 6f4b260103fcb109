import type { Context } from '../../core/contracts/context.js';
import type { Database } from '../../core/contracts/database.js';
import type { Dialect } from '../../core/contracts/dialect.js';
import type { OrderedRows } from '../../core/contracts/ordered-rows.js';
import { rowsOf } from '../../core/contracts/sql.js';
import type { Table, TableColumn } from '../../core/contracts/table.js';
import { Attempt } from '../attempt/attempt.js';
import { type Conversion, converter } from '../convert/converter.js';
import type { Batch } from '../../core/batch.js';
import type { TargetColumn } from '../../core/target-column.js';
import type { Column } from '../../core/types.js';
import { whereAll } from '../../endpoints/tables/key-ranges.js';

/** Reading by a cursor keeps the connection's transaction open for the next query. */
const CURSOR_ROWS = 10_000;

/** The incremental column at one end. */
export interface ColumnAt {
  readonly database: Pick<Database, 'select'>;
  readonly dialect: Dialect;
  /** Absent for a query. */
  readonly table?: Table;
  /** What follows FROM. */
  readonly from: string;
  readonly column: OrderedRows['column'];
  /** They are ready to run, and all hold. */
  readonly conditions: readonly string[];
  readonly conversion: Conversion;
  readonly label: string;
  readonly signal: Context['signal'];
}

/** Queries of the column's values. They are read as any source is, so that they keep every digit. */
export class ColumnValues {
  constructor(readonly at: ColumnAt) {}

  static ofTable(table: Table, at: Omit<ColumnAt, 'table' | 'from'>): ColumnValues {
    return new ColumnValues({ ...at, table, from: rowsOf(table) });
  }

  /** The rows that have a value. */
  get rows(): OrderedRows {
    const { dialect, table, from, column, conditions } = this.at;
    const where = whereAll(...conditions, `${dialect.quote(column.name)} IS NOT NULL`);
    return { table, from, where, column };
  }

  where(condition: string | undefined): ColumnValues {
    if (condition === undefined) return this;
    return new ColumnValues({ ...this.at, conditions: [...this.at.conditions, condition] });
  }

  /** Those that compare so with a value. Without a value, all of them. */
  only(operator: '<' | '<=' | '>=', value: string | undefined): ColumnValues {
    const { sql, literalOf } = this.at.dialect.ordering(this.at.column);
    return this.where(value === undefined ? undefined : `${sql} ${operator} ${literalOf(value)}`);
  }

  async greatest(): Promise<string | undefined> {
    return (await this.last(1))[0];
  }

  /** The values of the last rows, from the greatest down. A bad value is thrown. */
  async last(rows: number): Promise<string[]> {
    const values: string[] = [];
    for await (const batch of this.read([this.at.column], { order: 'DESC', rows, refusesFaults: true })) {
      for (let row = 0; row < batch.rows; row++) {
        const value = batch.text(2 * row);
        if (value !== null) values.push(value);
      }
    }
    return values;
  }

  /** The column and further ones, in the column's order. With `targetColumns`, they come as those would hold them. */
  ascending(further: readonly Column[], targetColumns?: readonly TargetColumn[]): AsyncIterable<Batch> {
    return this.read([this.at.column, ...further], { order: 'ASC', targetColumns });
  }

  private async *read(
    wanted: readonly Column[],
    how: {
      order: 'ASC' | 'DESC';
      rows?: number;
      targetColumns?: readonly TargetColumn[];
      refusesFaults?: boolean;
    },
  ): AsyncGenerator<Batch> {
    const { database, dialect, table, column, conversion, label, signal } = this.at;
    const { from, where } = this.rows;
    const columns =
      table &&
      wanted.map(({ name, type }): TableColumn => ({
        ...table.columns.find((each) => each.name === name)!,
        type,
      }));
    const list = wanted.map(
      ({ name }, at) => (columns && dialect.readColumn?.(columns[at]!)) ?? dialect.quote(name),
    );
    const body = `${list.join(', ')} FROM ${from}${where} ORDER BY ${dialect.ordering(column).sql} ${how.order}`;
    // The user's text stays out of `limit`, which could take it for a clause.
    const outline = how.rows === undefined ? 'SELECT ?' : dialect.limit('SELECT ?', how.rows);
    const selection = await database.select({
      sql: outline.replace('?', () => body),
      columns,
      origin: { name: label, unit: 'row' },
      cursorRows: CURSOR_ROWS,
    });
    // The transfer's own read counts what a conversion changes.
    const uncounted = new Attempt(signal);
    try {
      const convert = converter(selection, how.targetColumns ?? selection.columns, conversion, uncounted);
      let refusal: unknown;
      // A connection that a job's transfers share must be read to the end.
      for await (const batch of selection.batches) {
        const converted = convert(batch);
        if (how.refusesFaults)
          await uncounted.removeRejects(converted).catch((error: unknown) => (refusal ??= error));
        yield converted;
      }
      if (refusal) throw refusal as Error;
    } finally {
      uncounted.cancellation.detach();
    }
  }
}
