import type { Column } from '../types.js';
import type { Table, TableColumn } from './table.js';

export interface Step {
  readonly sql: string;
  /** This statement opens the transaction. Oracle has none, since its first write opens one. */
  readonly beginsTransaction?: boolean;
  /** This statement ends the transaction. */
  readonly endsTransaction?: 'COMMIT' | 'ROLLBACK';
  /** Fail as busy rather than wait for a lock. */
  readonly atOnce?: boolean;
  /** Makes the step a query that must find nothing, and is the refusal if it finds something. */
  readonly refusal?: string;
  /** For a step that no rollback undoes: what the driver runs if the connection closes uncommitted. */
  readonly undo?: string;
  /** It moves users' values, so a warning of the server's fails it. */
  readonly exact?: boolean;
}

/** One write to one table. */
export interface Load {
  readonly table: Table;
  /** The columns written. The `nextId` of each is the source's, which `finish` moves the table's up to. */
  readonly columns: readonly TableColumn[];
  /** How all of its old rows are removed, if they are. */
  readonly clear: 'truncate' | 'delete' | undefined;
  /** Its outcome depends on the rows that are there, so other writers must wait. */
  readonly excludesWriters: boolean;
  /** It was promised an empty table, so a second such load must wait for it, even if it may only read and insert. */
  readonly expectsEmpty?: boolean;
  /** Other loads are part of the same transaction. */
  readonly isShared: boolean;
}

/** Rows of a table, called `target`, matched to rows that are `given`. */
export interface Join {
  /** Whether the table would replace rows on a conflict. */
  readonly hidesConflicts?: boolean;
  readonly table: string;
  readonly given: string;
  /** The quoted names of the columns that must be equal. */
  readonly key: readonly string[];
}

/** A database that lacks one of these statements has no steps for it. */
interface TransactionSql {
  /** Opens a transaction that takes no lock. */
  readonly begin: readonly Step[];
  readonly commit: Step;
  readonly rollback: readonly Step[];
  readonly savepoint: readonly Step[];
  readonly rollbackToSavepoint: readonly Step[];
  readonly releaseSavepoint: readonly Step[];
}

/** A column's values in their own order: numbers and times by value, and text by code point. */
export interface Ordering {
  /** An expression that compares so, and that `max` takes. */
  readonly sql: string;
  /** Canonical text as what to compare it with. It holds no user's text that a job's variables could be found in. */
  readonly literalOf: (text: string) => string;
  /** Where dates may be impossible: conditions that find the zero date, which an index serves, and any such date. */
  readonly invalid?: { readonly zero: string; readonly any: string };
}

/** The SQL that differs between databases. */
export interface Dialect {
  quote(identifier: string): string;
  readonly literal: (text: string) => string;
  /** Matches a string, a quoted name or a comment, in which a semicolon ends no statement. */
  readonly opaqueText: RegExp;
  /** Whether a user's statement can be part of a transaction. It starts at its first word. */
  isTransactional(statement: string): boolean;
  /** The SQL that reads a column's values exactly, where its name alone does not. */
  readColumn?(column: TableColumn): string | undefined;
  /** A user's condition on a table, where the database would compare some of its numbers as text. */
  comparingByValue?(where: string, table: Table): string;
  /** A SELECT that stops after so many rows. One that cannot simply be made to is returned as it is. */
  limit(query: string, rows: number): string;
  /** A query that needs no table. */
  readonly ping: string;
  readonly transaction: TransactionSql;
  /** For a column of integers, decimals, dates, timestamps or text. One of a query may lack its `storage`. */
  ordering(column: Column & { readonly storage?: string }): Ordering;
  /** Follows a table's name in a SELECT that must wait for other writers, where `begin` does not keep them out. */
  readonly lockingRead?: string;
  /** What follows the columns of a CREATE TABLE. */
  readonly tableOptions?: string;
  /** Where CREATE TABLE commits by itself: how to create a table under another name, and to rename it. */
  createAside?(table: Table): { readonly table: Table; readonly before: Step[]; readonly rename: string };
  /** An INSERT up to its VALUES or SELECT, which stores every row as given or fails. */
  insertInto(table: Table, columns: readonly TableColumn[]): string;
  /**
   * For a column whose `=` holds between different texts, as under a collation that ignores case or trailing spaces:
   * an expression over its value, `sql`, that is equal only for the same text.
   */
  exactly?(sql: string, column: TableColumn): string | undefined;
  /** Sets the quoted columns of the matched rows to the given values. They may include a key's inexact columns. */
  update(join: Join, columns: readonly string[]): string;
  delete(join: Join): string;
  /**
   * Opens the transaction. With `atOnce`, it fails as busy if the load would have to wait for a reader,
   * who may in turn be waiting for the load to take its rows.
   */
  begin(load: Load, atOnce: boolean): Step[];
  /**
   * Takes the locks of `begin` in a transaction that `transaction.begin` has opened. Where this is present, a staging
   * table is created and filled inside the load's transaction, and must end with it.
   */
  lock?(load: Load): Step[];
  /** Turns the table's triggers off and on again, inside the load's transaction and for no other connection. */
  withoutTriggers?(table: Table): { readonly off: Step[]; readonly on: Step[] };
  clear(load: Load): Step[];
  /** Whether `clear` is a TRUNCATE, and so fires no delete triggers. */
  truncates?(load: Load): boolean;
  /** Runs after the last row, before the commit. */
  finish(load: Load): Step[];
  /** The name of a table private to the connection. It stays one with a suffix. */
  readonly staging: string;
  /**
   * Creates such a table, whose columns compare as the target's do, or fails as `denied`. Without `lock`, this runs
   * outside any transaction, and the rows must outlast a commit.
   */
  createStaging(table: Table): Step[];
  /**
   * Where equal values may be stored in different spellings that `=` tells apart: gives the staged keys the spelling
   * that the table, or else one staged row, has for the same value.
   */
  alignKeys?(table: Table, staging: string, key: readonly TableColumn[]): Step[];
  /** Runs once such a table has its rows. */
  analyze?(table: string): Step[];
}
