import { isDeepStrictEqual } from 'node:util';
import type { Database } from '../../../lib/core/contracts/database.js';
import type { OrderedRows } from '../../../lib/core/contracts/ordered-rows.js';
import { backQuoted } from './names.js';
import { select } from './select.js';
import type { Session } from './session.js';

/** A statement that is queued for the table may be waiting for the first connection, which waits for this one. */
const LOCK_SECONDS = 5;

/**
 * Listing InnoDB's transactions needs the PROCESS privilege, but SELECT is enough to see the rows that they have
 * written. `open` makes the further connection.
 */
export async function readUncommitted(
  session: Session,
  { from, where, column }: OrderedRows,
  open: () => Promise<Session>,
): Promise<Pick<Database, 'select' | 'close'> | undefined> {
  const checksum = `SELECT count(*), sum(crc32(${backQuoted(column.name)})) FROM ${from}${where}`;
  const second = await open();
  let differs = false;
  try {
    await second.query(`SET lock_wait_timeout = ${LOCK_SECONDS}`);
    await second.query('SET SESSION TRANSACTION ISOLATION LEVEL READ UNCOMMITTED');
    const [committed, written] = await Promise.all([session.rows(checksum), second.rows(checksum)]);
    differs = !isDeepStrictEqual(committed, written);
  } finally {
    if (!differs) await second.close();
  }
  return differs ? { select: (query) => select(second, query), close: () => second.close() } : undefined;
}
