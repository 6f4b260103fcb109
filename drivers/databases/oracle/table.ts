import type { Table, TableColumn } from '../../../lib/core/contracts/table.js';
import type { Names } from './names.js';

// What the catalog tells the rest of the driver, beyond the contract.

export interface OracleTable extends Table {
  /** Absent only for a staging table. */
  readonly names?: Names;
}

export interface OracleColumn extends TableColumn {
  readonly isIdentity?: boolean;
  /** The sequence of an identity, if this account can advance it. */
  readonly identitySequence?: Names;
  /** Present if it makes different texts equal. */
  readonly collation?: string;
}
