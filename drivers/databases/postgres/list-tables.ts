import type { ListedTable } from '../../../lib/core/contracts/database.js';
import { findSchema } from './catalog.js';
import type { Session } from './session.js';

const TABLES = `
  SELECT relname AS name,
    ARRAY(SELECT parent.relname::text FROM pg_catalog.pg_constraint
      JOIN pg_catalog.pg_class parent ON parent.oid = coalesce(pg_partition_root(confrelid), confrelid)
      WHERE contype = 'f' AND coalesce(pg_partition_root(conrelid), conrelid) = c.oid
        AND parent.relnamespace = c.relnamespace) AS parents,
    ARRAY(SELECT whole.relname::text FROM pg_catalog.pg_inherits JOIN pg_catalog.pg_class whole ON whole.oid = inhparent
      WHERE inhrelid = c.oid AND whole.relnamespace = c.relnamespace) AS "partOf",
    NOT relispartition AS "isChildTable",
    ARRAY(SELECT child.relnamespace::regnamespace || '.' || child.relname FROM pg_catalog.pg_inherits
      JOIN pg_catalog.pg_class child ON child.oid = inhrelid
      WHERE inhparent = c.oid AND child.relnamespace <> c.relnamespace AND NOT child.relispartition) AS "childrenElsewhere"
  FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'p') AND nspname = coalesce($1, current_schema())
    AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend
      WHERE classid = 'pg_catalog.pg_class'::regclass AND objid = c.oid AND deptype = 'e')`;

export async function listTables(session: Session, schema: string | undefined): Promise<ListedTable[]> {
  return (await session.query<ListedTable>(TABLES, [await findSchema(session, schema)])).rows;
}
