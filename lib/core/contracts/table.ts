import type { TargetColumn } from '../target-column.js';
import type { SourceColumn } from './source.js';

export interface TableColumn extends TargetColumn {
  /** Its type, as CREATE TABLE spells it. */
  readonly declaration: string;
  /** The driver's own word for how the values are stored. */
  readonly storage: string;
  /** The server computes it, so it cannot be written. */
  readonly computed?: boolean;
  /** An INSERT may give it a value, but an UPDATE may not, as with an identity that is always generated. */
  readonly insertOnly?: boolean;
  /** It has no type of its own, and takes that of the values given. */
  readonly typeless?: boolean;
  /** A NULL asks for the next id. */
  readonly generatesIds?: boolean;
  /** The server stores empty text or binary data as NULL. */
  readonly emptyIsNull?: boolean;
}

/** A column of a table that is to be created. */
export interface WantedColumn extends SourceColumn {
  /** The user's own declaration of its type. */
  readonly override: string | undefined;
  readonly inKey: boolean;
}

/** A foreign key that points at a table. */
export interface Reference {
  /** The quoted name of the table that has the key. */
  readonly child: string;
  /** The quoted names of the partitioned tables that the child is a part of. */
  readonly partOf?: readonly string[];
  /** Deleting a row that it points at deletes or changes the child's rows. */
  readonly cascades?: boolean;
  /** The account cannot read every row of the child, so a query cannot show that it has none. */
  readonly hidesRows?: boolean;
  /** The quoted names of the child's columns, each with the one that it points at. */
  readonly columns?: readonly (readonly [string, string])[];
}

export type TriggerEvent = 'insert' | 'update' | 'delete' | 'truncate';

/** A user's trigger that is enabled. */
export interface Trigger {
  readonly name: string;
  readonly events: readonly TriggerEvent[];
}

export interface Table {
  /** The name as SQL spells it, quoted. */
  readonly sql: string;
  /** What stands for `sql` where rows are read, changed or removed, if child tables are to be left out. */
  readonly ownRows?: string;
  readonly name: string;
  /** The schema as the catalog has it, for a driver that builds other names in it. */
  readonly schema?: string;
  readonly columns: readonly TableColumn[];
  readonly key: readonly string[];
  readonly isView?: boolean;
  /** The server may change a row on its way in, and so fill a NULL. */
  readonly hasTriggers?: boolean;
  /** Those that the account can see, for a table that is written. */
  readonly triggers?: readonly Trigger[];
  /** The account may not list the table's triggers, so `triggers` may be incomplete. */
  readonly mayHideTriggers?: boolean;
  /** Row-level security applies to this account, which may therefore see only some of the rows. */
  readonly hasRowSecurity?: boolean;
  /** The bulk method would not treat rows as an INSERT does. */
  readonly needsInserts?: boolean;
  /** Its foreign keys are checked at the end of a statement, which then cannot name the bad row. */
  readonly checksRowsLate?: boolean;
  /** It has its own rule for conflicts, by which it would drop or replace rows unasked. */
  readonly hidesConflicts?: boolean;
  /** Why changes to it cannot be rolled back, if they cannot. */
  readonly lacksTransactions?: string;
  /** The quoted names of tables that killed runs left while creating it. */
  readonly leftovers?: readonly string[];
  /** The foreign keys of other tables. */
  readonly references?: readonly Reference[];
  /** The catalog hides tables from this account, so `references` may be incomplete. */
  readonly mayHideReferences?: boolean;
  readonly estimatedRows?: number;
}
