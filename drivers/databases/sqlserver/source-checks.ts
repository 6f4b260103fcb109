import type { Context } from '../../../lib/core/contracts/context.js';
import type { ConnectOptions } from '../../../lib/core/contracts/database.js';
import { quoted, WindlassError } from '../../../lib/core/errors.js';
import { advice } from '../../../lib/core/options/advice.js';
import { asBit, isFiltered, mayOnDatabase, mayOnObject } from './permissions.js';
import type { Session } from './session.js';

/** A computed column gives masks if it uses a masked one, and the catalog does not tell everyone which it uses. */
const IS_MASKED = `r.is_hidden = 0 AND NOT ${mayOnDatabase('UNMASK')} AND EXISTS (
  SELECT 1 FROM sys.masked_columns m WHERE m.object_id = t.id AND NOT ${mayOnObject('UNMASK', 't.id', 'm.name')}
    AND (m.column_id = COLUMNPROPERTY(t.id, r.source_column, 'ColumnId')
      OR COLUMNPROPERTY(t.id, r.source_column, 'IsComputed') = 1))`;

/** In browse mode the server follows each column through views to its table, and adds the keys of joined tables. */
const SOURCES = `
  SELECT r.name, ${asBit(IS_MASKED)}, ${asBit(isFiltered('t.id'))},
    ${asBit("OBJECTPROPERTY(t.id, 'TableIsMemoryOptimized') = 1")}
  FROM sys.dm_exec_describe_first_result_set(@p0, NULL, 1) r
  CROSS APPLY (SELECT OBJECT_ID(QUOTENAME(r.source_schema) + '.' + QUOTENAME(r.source_table)) AS id) t
  WHERE r.source_database = DB_NAME() ORDER BY r.column_ordinal`;

type SourceRow = [name: string, isMasked: unknown, isFiltered: unknown, isInMemory: unknown];

/** Refuses a query that would give masks for values, or only some rows. It tells whether a table of it is memory-optimized. */
export async function checkSources(
  session: Session,
  sql: string,
  { rowSecurity, label }: ConnectOptions,
  context: Context,
): Promise<{ isInMemory: boolean }> {
  const rows = await session.rows<SourceRow>(SOURCES, sql);
  const masked = rows.flatMap(([name, isMasked]) => (isMasked === true ? [name] : []));
  if (rowSecurity) {
    for (const name of masked)
      context.warn(`column ${quoted(name)} is masked, so masks were read instead of its values`);
  } else if (rows.some(([, , filtered]) => filtered === true)) {
    const message = `${label} reads a table with row-level security, which may hide rows from this account; to read only those that it shows, ${advice('in', 'rowSecurity', true)}`;
    throw new WindlassError('UNSAFE', message);
  } else if (masked[0] !== undefined) {
    const message = `${label}: column ${quoted(masked[0])} is masked for this account, which would read masks in place of its values; grant UNMASK, leave the column out, or ${advice('in', 'rowSecurity', true)} to copy the masks`;
    throw new WindlassError('UNSAFE', message, { column: masked[0] });
  }
  return { isInMemory: rows.some(([, , , isInMemory]) => isInMemory === true) };
}
