import type { Reference } from '../../../lib/core/contracts/table.js';
import { backQuoted, type Names, qualified } from './names.js';
import type { Session } from './session.js';

/** Turn the foreign key checks off, and back to what they were, since the user's SQL may have turned them off. */
export const SUSPEND_FOREIGN_KEYS = 'SET @windlass_checks = @@foreign_key_checks, foreign_key_checks = 0';
export const RESTORE_FOREIGN_KEYS = 'SET foreign_key_checks = @windlass_checks';

const REFERENCES = `
  SELECT table_schema, table_name, constraint_name, column_name, referenced_column_name FROM information_schema.key_column_usage
  WHERE referenced_table_schema = ? AND BINARY referenced_table_name = BINARY ? ORDER BY ordinal_position`;

const DELETE_RULE = `
  SELECT delete_rule FROM information_schema.referential_constraints
  WHERE constraint_schema = ? AND table_name = ? AND constraint_name = ?`;

export interface MysqlReference extends Reference {
  readonly childNames?: Names;
  /** Like `cascades`, but also true for a key that references its own table. */
  readonly changesChild?: boolean;
}

/** The foreign keys that point at a table, its own too, as far as the account can see them. */
export async function referencesTo(session: Session, names: Names): Promise<MysqlReference[]> {
  const parent = qualified(...names);
  const keys = new Map<string, { constraint: string[]; child: string; columns: [string, string][] }>();
  for (const [schema, table, name, column, target] of await session.rows<
    [string, string, string, string, string]
  >(REFERENCES, names)) {
    const child = qualified(schema, table);
    const key = keys.get(child + name) ?? { constraint: [schema, table, name], child, columns: [] };
    key.columns.push([backQuoted(column), backQuoted(target)]);
    keys.set(child + name, key);
  }
  const references: MysqlReference[] = [];
  for (const { constraint, child, columns } of keys.values()) {
    const rule = await deleteRuleOf(session, child, constraint);
    const isReadable =
      (await session.rights()).readsAllTables ||
      (await session.rowsIfAllowed(
        `SELECT 1 FROM ${child} AS child JOIN ${parent} AS parent ON ${joinCondition({ child, columns })} LIMIT 0`,
      )) !== undefined;
    const changesChild = rule !== 'RESTRICT' && rule !== 'NO ACTION';
    references.push({
      childNames: [constraint[0]!, constraint[1]!],
      changesChild,
      child,
      columns,
      cascades: child !== parent && changesChild,
      hidesRows: !isReadable,
    });
  }
  return references;
}

/** MariaDB's catalog shows no rule to an account whose rights are on single tables, but the table's definition does. */
async function deleteRuleOf(
  session: Session,
  child: string,
  constraint: string[],
): Promise<string | undefined> {
  const [[rule] = []] = await session.rows<[string]>(DELETE_RULE, constraint);
  if (rule !== undefined) return rule;
  const [[, definition = ''] = []] =
    (await session.rowsIfAllowed<string[]>(`SHOW CREATE TABLE ${child}`)) ?? [];
  const start = `  CONSTRAINT ${backQuoted(constraint[2]!)} FOREIGN KEY `;
  const line = definition.split('\n').find((each) => each.startsWith(start));
  return line && (/\) ON DELETE (CASCADE|SET NULL|SET DEFAULT)/.exec(line)?.[1] ?? 'RESTRICT');
}

/** How many tables the account can see that a DELETE may cascade to, by any number of keys. */
export async function countCascaded(
  session: Session,
  references: readonly MysqlReference[],
): Promise<number> {
  const reached = new Set<string>();
  const waiting = [...references];
  for (const { child, childNames, changesChild } of waiting) {
    if (!changesChild || reached.has(child)) continue;
    reached.add(child);
    waiting.push(...(await referencesTo(session, childNames!)));
  }
  return reached.size;
}

/** The condition that a row called `child` points at one called `parent`. */
export function joinCondition({ columns = [] }: Reference): string {
  return columns.map(([column, target]) => `parent.${target} = child.${column}`).join(' AND ');
}

/** The condition that a row called `child` points at something. */
export function hasForeignKeyValue({ columns = [] }: Reference): string {
  return columns.map(([column]) => `child.${column} IS NOT NULL`).join(' AND ');
}
