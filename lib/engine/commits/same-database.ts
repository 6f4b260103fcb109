import type { Context } from '../../core/contracts/context.js';
import type { Endpoint } from '../../endpoints/endpoint.js';
import { WindlassError } from '../../core/errors.js';
import { connectTo } from '../../endpoints/tables/table-endpoint.js';

type TableLocation = Extract<Endpoint, { kind: 'table' }>;

/** For each database that is named in several ways, the first of its names. */
export type DatabaseAliases = ReadonlyMap<string, string>;

/**
 * Asks the servers which targets are in one database. Those must share a transaction, as two could wait for each other
 * without the server seeing it. A server that does not answer is left for its own transfer to report.
 */
export async function findAliases(targets: readonly Endpoint[], context: Context): Promise<DatabaseAliases> {
  const tables = targets.filter((endpoint) => endpoint.kind === 'table');
  const distinct = [...new Map(tables.map((endpoint) => [endpoint.database, endpoint])).values()];
  const aliases = new Map<string, string>();
  if (distinct.length < 2) return aliases;
  const firsts = new Map<string, TableLocation>();
  for (const endpoint of distinct) {
    const identity = await identityOf(endpoint, context).catch(() => undefined);
    if (identity === undefined) continue;
    const first = firsts.get(identity) ?? endpoint;
    firsts.set(identity, first);
    if (loginOf(first) !== loginOf(endpoint)) {
      const message = `${first.label} and ${endpoint.label} are in one database, so they need one account and the same parameters to commit together; use one resource for both`;
      throw new WindlassError('USAGE', message);
    }
    aliases.set(endpoint.database, first.database);
  }
  return aliases;
}

async function identityOf(endpoint: TableLocation, context: Context): Promise<string | undefined> {
  const database = await connectTo(endpoint, 'read', { ...endpoint.out }, context);
  try {
    return await database.identity?.();
  } finally {
    await database.close();
  }
}

/** What decides a connection's rights and settings. A file has none. */
function loginOf({ database, locksWholeDatabase }: TableLocation): string {
  if (locksWholeDatabase) return '';
  const [, account = '', parameters = ''] = /^[^/]*\/\/(?:([^:/?]*)[^/?]*@)?[^?]*(.*)$/s.exec(database) ?? [];
  return account + parameters;
}
