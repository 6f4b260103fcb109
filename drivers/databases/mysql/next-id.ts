import type { Load, Step } from '../../../lib/core/contracts/dialect.js';
import { backQuoted } from './names.js';
import { dynamicStep } from './dynamic-step.js';
import { RESTORE_FOREIGN_KEYS, SUSPEND_FOREIGN_KEYS } from './references.js';
import type { Session } from './session.js';

/** The next id of a table that generates ids. The catalog's own figure may be a day old. */
export async function nextIdOf(session: Session, table: string): Promise<string | undefined> {
  const rows = await session.rowsIfAllowed<[string, string]>(`SHOW CREATE TABLE ${table}`);
  return /^\) ENGINE=\w+ AUTO_INCREMENT=(\d+)/m.exec(rows?.[0]?.[1] ?? '')?.[1];
}

/**
 * Raises the table's next id to the source's. ALTER TABLE would commit, and needs its own right. Writing a row with the
 * last id raises the counter too, and a rollback of that row does not lower it again.
 */
export function raiseNextIdSteps({ table, columns }: Load): Step[] {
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
    dynamicStep(statements[0]!, async (session) => {
      const isBehind = async (): Promise<boolean> =>
        BigInt((await nextIdOf(session, table.sql)) ?? 1) <= last;
      for (const sql of fits ? statements : []) {
        if (!(await isBehind())) return;
        await (canRollBack ? tryAndRollBack(session, sql) : session.tryQuery(sql));
      }
      if (await isBehind())
        session.warn(
          `the next id of ${session.label} could not be raised to the source's, so ids of rows deleted from the source may be used again; run ${alter}`,
        );
    }),
  ];
}

async function tryAndRollBack(session: Session, sql: string): Promise<void> {
  await session.query(SUSPEND_FOREIGN_KEYS);
  await session.query('SAVEPOINT windlass_next_id');
  await session.tryQuery(sql);
  await session.query('ROLLBACK TO SAVEPOINT windlass_next_id');
  await session.query(RESTORE_FOREIGN_KEYS);
}
