import { once } from 'node:events';
import type { Socket } from 'node:net';
import type OracleDb from 'oracledb';
import { WindlassError } from '../../../lib/core/errors.js';
import { NO_SUCH_TABLE, numberOf } from './errors.js';

export type Library = typeof OracleDb;

export interface Link {
  readonly connection: OracleDb.Connection;
  /** The library has no way to end a connection that is waiting for an answer, nor to show its progress. */
  readonly socket: Socket;
}

interface ThinConnection extends OracleDb.Connection {
  readonly _impl?: { readonly nscon?: { readonly ntAdapter?: { readonly stream?: Socket } } };
}

/** Gives up when the signal fires, as the library's own time limit ends with the listener's answer. */
export async function openLink(
  library: Library,
  attributes: OracleDb.ConnectionAttributes,
  signal: AbortSignal,
): Promise<Link> {
  signal.throwIfAborted();
  const opening = library.getConnection(attributes).then((connection) => linkOf(connection, library));
  const link = await Promise.race([opening, once(signal, 'abort').then(() => undefined)]);
  if (link) return link;
  opening.then(({ socket }) => socket.destroy()).catch(() => {});
  throw signal.reason;
}

async function linkOf(connection: ThinConnection, library: Library): Promise<Link> {
  // oxlint-disable-next-line no-underscore-dangle
  const socket = connection._impl?.nscon?.ntAdapter?.stream;
  if (typeof socket?.destroy === 'function') return { connection, socket };
  await connection.close().catch(() => {});
  const message = `oracledb ${library.versionString} does not show its socket, which Windlass needs to cancel a statement; install the version in Windlass's peerDependencies`;
  throw new WindlassError('USAGE', message);
}

/** Asks over a second connection. A server that answers, but hides its sessions, gets the benefit of the doubt. */
export async function isAtWork(
  library: Library,
  attributes: OracleDb.ConnectionAttributes,
  sessionId: string,
  seconds: number,
): Promise<boolean> {
  const signal = AbortSignal.timeout(Math.ceil(1000 * seconds));
  const link = await openLink(library, attributes, signal).catch(() => undefined);
  if (!link) return false;
  signal.addEventListener('abort', () => link.socket.destroy());
  try {
    const sql = "SELECT 1 FROM gv$session WHERE audsid = :1 AND status = 'ACTIVE'";
    return (await link.connection.execute(sql, [sessionId])).rows!.length > 0;
  } catch (error) {
    return numberOf(error) === NO_SUCH_TABLE;
  } finally {
    await link.connection.close().catch(() => {});
    link.socket.destroy();
  }
}
