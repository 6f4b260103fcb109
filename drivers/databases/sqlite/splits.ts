import type Sqlite from 'better-sqlite3';
import type { Table } from '../../../lib/core/contracts/table.js';
import type { KeyRangeOptions } from '../../../lib/core/contracts/table-division.js';

const HAS_ROW_ID = `SELECT 1 FROM pragma_table_list(?) WHERE type = 'table' AND NOT wr`;

/** A column may have any of these names, and then hides it. */
const ROW_ID_NAMES = ['rowid', '_rowid_', 'oid'];

export function keyRules(connection: Sqlite.Database, { name, columns }: Table): KeyRangeOptions {
  const taken = new Set(columns.map((column) => column.name.toLowerCase()));
  const hasRowId = connection.prepare(HAS_ROW_ID).get(name) !== undefined;
  return {
    rowId: hasRowId ? ROW_ID_NAMES.find((each) => !taken.has(each)) : undefined,
    literalOf: (value) => `quote(${value})`,
    rowAfter: (skipped) => `LIMIT 1 OFFSET ${skipped}`,
  };
}

/** A reader's shared lock keeps every commit out, except in WAL mode. */
export function blocksWriters(connection: Sqlite.Database): boolean {
  return connection.pragma('journal_mode', { simple: true }) !== 'wal';
}
