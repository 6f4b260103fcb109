import type { Batch } from '../batch.js';
import type { Origin } from '../fault.js';
import type { Zone } from '../time/zone.js';
import type { Context } from './context.js';
import type { Dialect, Step } from './dialect.js';
import type { OrderedRows } from './ordered-rows.js';
import type { SourceColumn } from './source.js';
import type { Table, TableColumn, WantedColumn } from './table.js';
import type { TableName } from '../names.js';
import type { DivisionRequest, TableDivision } from './table-division.js';

export interface ConnectOptions {
  readonly purpose: 'read' | 'write';
  /** The location without its secrets, for messages. */
  readonly label: string;
  /** The seconds to wait for a server that is silent and not at work; 0 for no limit. */
  readonly timeout: number;
  /** The user's zone, for a server whose own cannot be relied on. */
  readonly zone?: Zone;
  /** The user accepts row-level security. Otherwise a read that a policy would filter must fail, as UNSAFE. */
  readonly rowSecurity?: boolean;
  /** Present if it reads for another connection, which stays open meanwhile and holds locks on its tables. */
  readonly leader?: Leader;
}

interface Leader {
  /** From its `exportSnapshot`. Every read is to see that moment. */
  readonly snapshot: string | undefined;
  /** The longest wait for a table's lock. Whoever is ahead in the queue may be waiting for the leader, who waits for this. */
  readonly lockSeconds: number;
}

/**
 * Everything that Windlass knows about one kind of database. Each driver's `index.ts` exports one. What a database
 * can do beyond the minimum is listed by the optional members of the `Database` that `connect` returns.
 */
export interface DatabaseDriver {
  readonly connect: Connect;
  readonly ddl: DdlGenerator;
}

/** `url` has no table name. */
export type Connect = (url: string, options: ConnectOptions, context: Context) => Promise<Database>;

/** Gives the parts of a CREATE TABLE without connecting to a server. */
export interface DdlGenerator {
  readonly dialect: Dialect;
  declarationsOf(columns: readonly WantedColumn[]): TableColumn['declaration'][];
}

/** One connection, which runs one call at a time. The server's refusals are thrown as ServerError. */
export interface Database {
  readonly dialect: Dialect;
  /** Matches the name exactly, else ignoring case. With `childTables: false`, a parent comes with `ownRows`. */
  findTable(name: TableName, options?: { readonly childTables?: boolean }): Promise<Table | undefined>;
  /** Equal for two connections exactly if they reach one database, under whatever address. It holds no secret. */
  identity?(): Promise<string | undefined>;
  /** The table that would hold these columns. Nothing is created. */
  designTable(name: TableName, columns: readonly WantedColumn[]): Promise<Omit<Table, 'key'>>;
  /** A column for the engine's own use in a staging table. */
  plainColumn(name: string, type: 'LONG' | 'TEXT'): TableColumn;
  /** Describes a query, which runs when its batches are iterated. */
  select(query: Query): Promise<Selection>;
  /** Its selections share one read transaction, and so one snapshot, if each is read to its end or not at all. */
  readonly keepsSnapshot?: boolean;
  /** A job lends it to its transfers in turn, for a snapshot that no task could join. */
  readonly isSharedReader?: boolean;
  /** Comes after a `select`. It names this moment, which other connections can read while this one stays open. */
  exportSnapshot?(): Promise<string | undefined>;
  /** Whether no writer can commit while this connection reads, so that other connections read the same rows. */
  blocksWriters?(): Promise<boolean>;
  /**
   * Comes after a `select` of the rows. It gives a condition for those that were written before any transaction which
   * is still open, if one shows. One that has not written to the table counts once it is `graceSeconds` old.
   */
  beforeOpenTransactions?(rows: OrderedRows, graceSeconds: number): Promise<string | undefined>;
  /** A further connection that sees uncommitted rows, or nothing if it sees the same values. The caller closes it. */
  readUncommitted?(rows: OrderedRows): Promise<Pick<Database, 'select' | 'close'> | undefined>;
  /** Comes after the table's `select`. Without it, the table is divided by key range in standard SQL. */
  divide?(request: DivisionRequest): Promise<TableDivision>;
  /** The user's own tables in a schema, or in the default one. Views are left out. */
  listTables?(schema: string | undefined): Promise<ListedTable[]>;
  /** Runs a statement and returns the number of rows that it changed. */
  execute(step: Step): Promise<number>;
  firstRow(sql: string): Promise<unknown[] | undefined>;
  /** Where some tables have no transactions: says so if the statement names one. */
  lacksTransactionsIn?(sql: string): Promise<string | undefined>;
  /** Runs the statement that makes a load happen, and resolves only if it did. */
  commit(sql: string): Promise<void>;
  loader(table: Table, columns: readonly TableColumn[], options: LoaderOptions): Loader;
  /** Comes after the last row of a table that the load has created. It fits the columns' types to the values, and returns warnings. */
  fitColumns?(table: Table): Promise<string[]>;
  /** For an account that may not create a staging table. */
  readonly inlineRows?: InlineRows;
  /** Rolls back an open transaction. It may be called at any time and more than once, and never fails. */
  close(): Promise<void>;
}

/** Rows written out in a statement. */
export interface InlineRows {
  /** The most bytes that a statement may have, where the server has a limit. */
  readonly maxBytes?: number;
  /**
   * A derived table, in brackets and without an alias, of a batch that has at least one row. Its columns have the
   * names of `columns`, and compare as they do. No value is cut or rounded to fit.
   */
  tableOf(columns: readonly TableColumn[], batch: Batch): string;
}

export interface ListedTable {
  readonly name: string;
  /** The tables of the same schema that its foreign keys point at. */
  readonly parents: readonly string[];
  /** The tables of the same schema whose rows include its own. */
  readonly partOf?: readonly string[];
  /** It is such a part by inheritance, and not a partition, so it may have further columns. */
  readonly isChildTable?: boolean;
  /** The qualified names of the tables in other schemas that inherit from it. */
  readonly childrenElsewhere?: readonly string[];
}

export interface Query {
  readonly sql: string;
  readonly origin: Origin;
  /** The query's columns, if they are plainly those of one table. */
  readonly columns?: readonly TableColumn[];
  /** Where values need not be of their column's declared type, ignore it. */
  readonly asStored?: boolean;
  /** Where a column's type depends on its values: the rows to look at first, or all if absent. */
  readonly sampleRows?: number;
  /** Fetch this many rows at a time through a cursor, instead of by the bulk method. */
  readonly cursorRows?: number;
}

export interface Selection {
  readonly columns: readonly SourceColumn[];
  /** The types came from fewer than all rows, as for `Rows.sampled`. */
  readonly sampled?: boolean;
  /** The query's `columns`, if their values gave some of them another type. */
  readonly tableColumns?: readonly TableColumn[];
  readonly statement: string;
  readonly batches: AsyncIterable<Batch>;
}

export interface LoaderOptions {
  /** Use INSERT statements of at most this many rows, instead of the bulk method. */
  readonly insertRows?: number;
  /** The table is a staging table, so a server that is faster when each call commits may be used in that way. */
  readonly directPath?: boolean;
}

export interface Loader {
  readonly statement: string;
  /**
   * The batches that one call is best given. Infinity means that it can take a whole load as one statement,
   * and then names a bad row by its index.
   */
  readonly batchesPerCall: number;
  /** Inserts the rows within the open transaction, and returns the server's count of them. */
  load(batches: AsyncIterable<Batch> | Iterable<Batch>): Promise<number>;
}
