import type Sqlite from 'better-sqlite3';

/** A reader's shared lock keeps every commit out, except in WAL mode. */
export function blocksWriters(connection: Sqlite.Database): boolean {
  return connection.pragma('journal_mode', { simple: true }) !== 'wal';
}
