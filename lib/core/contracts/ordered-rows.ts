import type { Column } from '../types.js';
import type { Table } from './table.js';

/** Some rows, and the column in whose order they are written. */
export interface OrderedRows {
  /** Absent for a query. */
  readonly table?: Table;
  /** What follows FROM. */
  readonly from: string;
  /** A complete WHERE clause, with a leading space. More conditions can be added with AND. */
  readonly where: string;
  readonly column: Column & { readonly storage?: string };
}
