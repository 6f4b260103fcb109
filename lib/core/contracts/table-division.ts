import type { SplitSize } from './split.js';
import type { Table, TableColumn } from './table.js';

/** A subset of a table's rows. A task reads `SELECT columns FROM from WHERE (user's condition) AND (condition)`. */
export interface TableSplit {
  /** Replaces the table's name in FROM, for example with one of its partitions. */
  readonly from?: string;
  readonly condition?: string;
}

export interface DivisionRequest {
  readonly table: Table;
  /** The user's condition, ready to run. */
  readonly where: string | undefined;
  /** The user has named a column, so ranges of it are wanted. */
  readonly byColumn: boolean;
  readonly sizeOf: SplitSize;
}

/** Database-specific settings for splitting a table by key range. */
export interface KeyRangeOptions {
  /** The `from` of every split, such as the table as of one moment. */
  readonly from?: string;
  /** An integer that orders the rows as they are stored. It is preferred to the primary key. */
  readonly rowId?: string;
  /**
   * Returns SQL that formats `value` as a literal, or undefined if the column's type cannot bound a range. Without this
   * method, only integers and text can.
   */
  literalOf?(value: string, column: TableColumn): string | undefined;
  /** What follows ORDER BY to give only the row after so many, where that is not OFFSET and FETCH. */
  rowAfter?(skipped: number): string;
}

/** Either the driver's own splits, at least one and with each row in exactly one, or its settings for key ranges. */
export type TableDivision = { readonly splits: Iterable<TableSplit> } | KeyRangeOptions;
