import type { Column } from '../types.js';
import type { Table } from './table.js';

/** Some rows, and the column in whose order they are written. */
export interface OrderedRows {
  /** Absent for a query. */
  readonly table?: Table;
  /** What follows FROM. */
  readonly from: string;
  /** A whole WHERE clause that starts with a space, and to which AND can add a condition. */
  readonly where: string;
  readonly column: Column & { readonly storage?: string };
}
