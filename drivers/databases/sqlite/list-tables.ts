import type Sqlite from 'better-sqlite3';
import type { ListedTable } from '../../../lib/core/contracts/database.js';
import { plainName } from './catalog.js';

const TABLES = String.raw`
  SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite\_%' ESCAPE '\'`;

/** A key spells its parent's name in any case. */
const PARENTS = `
  SELECT parent.name FROM pragma_foreign_key_list(?) AS key
  CROSS JOIN sqlite_schema AS parent ON parent.type = 'table' AND parent.name = key."table" COLLATE NOCASE`;

export function listTables(connection: Sqlite.Database, schema: string | undefined): ListedTable[] {
  plainName({ schema, name: '' });
  const parents = connection.prepare<[string], string>(PARENTS).pluck();
  return connection
    .prepare<[], string>(TABLES)
    .pluck()
    .all()
    .map((name) => ({ name, parents: parents.all(name) }));
}
