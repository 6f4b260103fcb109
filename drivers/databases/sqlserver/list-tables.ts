import type { ListedTable } from '../../../lib/core/contracts/database.js';
import { findSchema } from './catalog.js';
import type { Session } from './session.js';

const TABLES = 'SELECT name FROM sys.tables WHERE schema_id = SCHEMA_ID(@p0) AND is_ms_shipped = 0';

const FOREIGN_KEYS = `
  SELECT OBJECT_NAME(k.parent_object_id), parent.name
  FROM sys.foreign_keys k JOIN sys.tables parent ON parent.object_id = k.referenced_object_id
  WHERE k.schema_id = SCHEMA_ID(@p0) AND parent.schema_id = k.schema_id`;

export async function listTables(session: Session, wanted: string | undefined): Promise<ListedTable[]> {
  const schema = await findSchema(session, wanted);
  const keys = await session.rows<[child: string, parent: string]>(FOREIGN_KEYS, schema);
  const names = (await session.rows<[string]>(TABLES, schema)).flat();
  return names.map((name) => ({ name, parents: keys.flatMap((key) => (key[0] === name ? [key[1]] : [])) }));
}
