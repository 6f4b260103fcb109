import type { SplitSize } from './split.js';
import type { Table, TableColumn } from './table.js';

/** A share of a table's rows. A task reads `SELECT columns FROM from WHERE (user's condition) AND (condition)`. */
export interface TableSplit {
  /** What stands in for the table's name, such as one of its partitions. */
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

/** A driver's say in the ranges of a key. */
export interface KeyRules {
  /** The `from` of every split, such as the table as of one moment. */
  readonly from?: string;
  /** An integer that orders the rows as they are stored. It serves before the primary key. */
  readonly rowId?: string;
  /**
   * The SQL whose value is the text of a literal that equals `value`, or nothing if such a column cannot bound a
   * range. Without this, only integers and text can.
   */
  literalOf?(value: string, column: TableColumn): string | undefined;
  /** What follows ORDER BY to give only the row after so many, where that is not OFFSET and FETCH. */
  rowAfter?(skipped: number): string;
}

/** The driver's own splits, which hold each row once and are at least one, or else its rules for key ranges. */
export type TableDivision = { readonly splits: Iterable<TableSplit> } | KeyRules;
