import type { Load, Step } from '../../../lib/core/contracts/dialect.js';
import { backQuoted } from './names.js';
import { procedure } from './procedure.js';
import { RESTORE_FOREIGN_KEYS, SUSPEND_FOREIGN_KEYS } from './references.js';
import type { Session } from './session.js';

/** The next id of a table that generates ids. The catalog's own figure may be a day old. */
export async function nextIdOf(session: Session, table: string): Promise<string | undefined> {
  const rows = await session.rowsIfAllowed<[string, string]>(`SHOW CREATE TABLE ${table}`);
  return /^\) ENGINE=\w+ AUTO_INCREMENT=(\d+)/m.exec(rows?.[0]?.[1] ?? '')?.[1];
}

/**
 * Moves the table's next id up to the source's. ALTER TABLE would commit, and needs a right of its own. A row with
 * the last id moves the counter too, which stays when the row is rolled back.
 */
export function raisingNextId({ table, columns }: Load): Step[] {
  const own = table.columns.find(({ generatesIds }) => generatesIds);
  const wanted = own && columns.find(({ name }) => name === own.name)?.nextId;
  if (!own?.range || wanted === undefined) return [];
  const last = BigInt(wanted) - 1n;
  if (last < 1n) return [];
  const id = backQuoted(own.name);
  const writes = [
    `INSERT IGNORE INTO ${table.sql} (${id}) VALUES (${last})`,
    // A row of defaults may break a constraint that a loaded one keeps.
    `UPDATE ${table.sql} SET ${id} = ${last} LIMIT 1`,
  ];
  const alter = `ALTER TABLE ${table.sql} AUTO_INCREMENT = ${wanted}`;
  const fits = last < own.range[1];
  const canRollBack = table.lacksTransactions === undefined;
  const statements = canRollBack ? writes : [alter];
  return [
    procedure(statements[0]!, async (session) => {
      const isBehind = async (): Promise<boolean> =>
        BigInt((await nextIdOf(session, table.sql)) ?? 1) <= last;
      for (const sql of fits ? statements : []) {
        if (!(await isBehind())) return;
        await (canRollBack ? tryAndRollBack(session, sql) : session.attempt(sql));
      }
      if (await isBehind())
        session.warn(
          `the next id of ${session.label} could not be moved up to the source's; ${alter} does it`,
        );
    }),
  ];
}

async function tryAndRollBack(session: Session, sql: string): Promise<void> {
  await session.query(SUSPEND_FOREIGN_KEYS);
  await session.query('SAVEPOINT windlass_next_id');
  await session.attempt(sql);
  await session.query('ROLLBACK TO SAVEPOINT windlass_next_id');
  await session.query(RESTORE_FOREIGN_KEYS);
}
