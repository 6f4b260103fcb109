import type { Dialect } from './dialect.js';
import type { TableColumn, WantedColumn } from './table.js';

/** What a driver can say of a new table without asking a server. */
export interface DdlGenerator {
  readonly dialect: Dialect;
  declarationsOf(columns: readonly WantedColumn[]): TableColumn['declaration'][];
}
