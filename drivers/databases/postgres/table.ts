import { doubleQuoted } from '../../../lib/core/contracts/sql.js';
import type { Reference, Table, TableColumn } from '../../../lib/core/contracts/table.js';

// What the catalog tells the rest of the driver, beyond the contract. A table that is yet to be created has none of it.

export interface PostgresTable extends Table {
  readonly oid?: number;
  /** False if LOCK TABLE is refused, for lack of a right or as the table is a view or foreign. */
  readonly mayLock?: boolean;
  readonly mayTruncate?: boolean;
  readonly references?: readonly PostgresReference[];
  /** Each enabled trigger, with the table or partition that has it. */
  readonly enabledTriggers?: readonly EnabledTrigger[];
}

export interface PostgresReference extends Reference {
  /** If a policy filters the child: the tables or partitions that hold its rows. A cascade ignores policies. */
  readonly filteredOids?: readonly number[];
}

export interface EnabledTrigger {
  readonly name: string;
  /** Quoted. */
  readonly table: string;
  /** It fires on a replica too. */
  readonly isAlways: boolean;
}

export interface PostgresColumn extends TableColumn {
  /** Its type with no length or scale, so that a cast to it cuts nothing. */
  readonly bareType?: string;
  /** The quoted name of its collation, if that lets different texts be equal. */
  readonly inexactCollation?: string;
  /** For money, the decimal mark and the digits after it that the server's lc_monetary has. */
  readonly money?: { readonly point: string; readonly scale: number };
  readonly sequence?: Sequence;
}

/** The sequence that gives a column its default, and what the account may do with it. */
export interface Sequence {
  readonly oid: number;
  /** Quoted. */
  readonly name: string;
  /** The account's own name, quoted. */
  readonly role: string;
  readonly step: string;
  readonly min: string;
  readonly max: string;
  readonly maySelect: boolean;
  readonly mayUse: boolean;
  readonly mayUpdate: boolean;
  /** The account can read the column in every row of the table. */
  readonly seesIds: boolean;
}

export function qualified(schema: string | undefined, name: string): string {
  return (schema === undefined ? '' : `${doubleQuoted(schema)}.`) + doubleQuoted(name);
}
