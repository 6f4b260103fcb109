import * as v from 'valibot';
import { choice, flag, names, option, seconds, text, timeout, wholeNumber } from './kinds.js';

export const CONNECTION_OPTIONS = {
  timeout,
  connectRetryCount: option(wholeNumber(0), 'further tries to connect (0)'),
  connectRetryInterval: option(seconds(), 'seconds between tries to connect (5)'),
};

export const TABLE_SOURCE_OPTIONS = {
  where: option(text, 'a SQL condition on the rows'),
  query: option(text, 'a SQL query to read instead of a table'),
  splitColumn: option(text, 'the column whose ranges are the splits of parallel (the primary key)'),
  asStored: option(flag, 'type SQLite columns by the values that they hold, not by their declarations'),
  rowSecurity: option(
    flag,
    'true reads only the rows that row-level security shows, instead of refusing (false)',
  ),
  childTables: option(flag, 'whether the rows of tables that inherit from it are read too (true)'),
  method: option(choice('bulk', 'cursor'), 'how rows are fetched (bulk)'),
  batchGetUnit: option(wholeNumber(1), 'rows per fetch; selects method=cursor'),
  ...CONNECTION_OPTIONS,
};

export const TABLE_TARGET_OPTIONS = {
  mode: option(
    choice('truncate', 'append', 'merge', 'delete'),
    'how a table is written; needed if it holds rows',
  ),
  key: option(names, 'the columns that identify a row (the primary key)'),
  clear: option(choice('truncate', 'delete'), 'how mode=truncate empties the table (truncate)'),
  create: option(flag, 'whether a missing table is created (true)'),
  clearSql: option(text, 'SQL that mode=truncate runs instead of emptying the table'),
  before: option(text, "SQL to run first, in the load's transaction"),
  after: option(text, "SQL to run last, in the load's transaction"),
  atomic: option(flag, 'false allows a statement or storage engine that cannot be all or nothing (true)'),
  rowSecurity: option(
    flag,
    'true changes only the rows that row-level security shows, instead of refusing (false)',
  ),
  childTables: option(flag, 'whether the rows of tables that inherit from it count as its own (true)'),
  triggers: option(flag, "false loads without the table's triggers, where the server allows (true)"),
  types: option(
    v.record(text, text, 'must give a type for each column, as in types.price=numeric(12,2)'),
    "types.COLUMN: its type in a created table, in the database's own SQL",
  ),
  nonFinite: option(
    choice('null', 'refuse'),
    'what becomes of NaN and infinities where the database has none (refuse)',
  ),
  method: option(choice('bulk', 'insert'), 'how rows are sent (bulk)'),
  batchPutUnit: option(wholeNumber(1), 'rows per INSERT; selects method=insert'),
  directPath: option(flag, "load through a staging table, by Oracle's direct path"),
  ...CONNECTION_OPTIONS,
};
