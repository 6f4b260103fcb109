import type { Table } from '../../../lib/core/contracts/table.js';
import { countCascaded, type MysqlReference } from './references.js';
import type { Session } from './session.js';

// A foreign key of a table that the account cannot see may cascade. The session's own counters reveal that.

async function sumOf(session: Session, counters: readonly string[]): Promise<number> {
  const rows = await session.rows<[string, string]>('SHOW SESSION STATUS WHERE variable_name IN (?)', [
    counters,
  ]);
  return rows.reduce((sum, [, value]) => sum + Number(value), 0);
}

async function counterIncrease(
  session: Session,
  counters: readonly string[],
  sql: string,
): Promise<[number, number]> {
  const before = await sumOf(session, counters);
  const { affectedRows } = await session.query(sql);
  return [(await sumOf(session, counters)) - before, affectedRows];
}

/** Runs a DELETE with the server's checks on. If it gives false, a hidden key cascades and the caller must roll back. */
export function deleteUnlessCascading(session: Session, table: Table, sql: string): Promise<boolean> {
  return session.server.isMariaDb
    ? deleteCountingTables(session, table, sql)
    : deleteCountingRows(session, table, sql);
}

/** MariaDB opens the tables that a DELETE may cascade to, and those of its triggers, before it looks at any row. */
async function deleteCountingTables(session: Session, table: Table, sql: string): Promise<boolean> {
  const { references = [], triggers = [] } = table;
  const countOpened = async (): Promise<number> => {
    const counters = ['Table_open_cache_hits', 'Table_open_cache_misses'];
    return (await counterIncrease(session, counters, `DELETE FROM ${table.sql} WHERE FALSE`))[0];
  };
  // What a trigger opens is not known.
  const isCountReliable = !triggers.some(({ events }) => events.includes('delete'));
  // The first use of a table also opens those of its statistics, so only the second counts.
  if (isCountReliable) await countOpened();
  const mayCascade =
    isCountReliable && (await countOpened()) > 1 + (await countCascaded(session, references));
  const { affectedRows } = await session.query(sql);
  return !mayCascade || affectedRows === 0;
}

/** From version 9.6, MySQL counts the rows that a cascade changes. Those of triggers change with the checks off too. */
async function deleteCountingRows(session: Session, table: Table, sql: string): Promise<boolean> {
  const counters = ['Handler_delete', 'Handler_update'];
  await session.query('SAVEPOINT windlass_clear');
  const [changed, deleted] = await counterIncrease(session, counters, sql);
  if (changed <= deleted || cascadesToItself(table)) return true;
  await session.query('ROLLBACK TO SAVEPOINT windlass_clear');
  await session.query('SET foreign_key_checks = 0');
  const [changedWithout] = await counterIncrease(session, counters, sql);
  await session.query('SET foreign_key_checks = 1');
  return changed <= changedWithout;
}

/** A cascading key to itself would move the counters too. */
function cascadesToItself({ sql, references = [] }: Table): boolean {
  return references.some(({ child, changesChild }: MysqlReference) => child === sql && changesChild);
}
