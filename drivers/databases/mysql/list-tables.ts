import type { ListedTable } from '../../../lib/core/contracts/database.js';
import { findSchema } from './catalog.js';
import type { Session } from './session.js';

/** Without those that a run is creating, or was killed while creating. */
const TABLES = `
  SELECT table_name FROM information_schema.tables
  WHERE table_schema = ? AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')
    AND table_name NOT REGEXP '^_windlass_[0-9a-f]{12}_[0-9a-f]{8}$'`;

const FOREIGN_KEYS = `
  SELECT table_name, referenced_table_name FROM information_schema.key_column_usage
  WHERE table_schema = ? AND referenced_table_schema = table_schema`;

export async function listTables(session: Session, wanted: string | undefined): Promise<ListedTable[]> {
  const schema = await findSchema(session, wanted);
  const keys = await session.rows<[string, string]>(FOREIGN_KEYS, [schema]);
  return (await session.rows<[string]>(TABLES, [schema])).map(([name]) => ({
    name,
    parents: keys.filter(([child]) => child === name).map(([, parent]) => parent),
  }));
}
