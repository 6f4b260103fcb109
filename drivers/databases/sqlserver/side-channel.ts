import type { Link } from './link.js';

/**
 * Asks over a new link whether a session's statement is running. A user who may not see other sessions learns
 * only that the server is alive, which then gets the benefit of the doubt.
 */
export async function isAtWork(link: Link, id: number, seconds: number): Promise<boolean> {
  const timer = setTimeout(() => link.close(), 1000 * seconds);
  const sql = `
    SELECT 1 WHERE coalesce(HAS_PERMS_BY_NAME(NULL, NULL, 'VIEW SERVER STATE'), 0) = 0 OR EXISTS (
      SELECT 1 FROM sys.dm_exec_requests WHERE session_id = ${id} AND coalesce(wait_type, '') <> 'ASYNC_NETWORK_IO')`;
  try {
    await link.connect();
    return (await link.run({ sql })).rows.length > 0;
  } catch {
    return false;
  } finally {
    clearTimeout(timer);
    link.close();
  }
}
