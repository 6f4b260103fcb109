import { once } from 'node:events';
import type { Socket } from 'node:net';
import type OracleDb from 'oracledb';
import { WindlassError } from '../../../lib/core/errors.js';
import { NO_SUCH_TABLE, numberOf } from './errors.js';

export type Library = typeof OracleDb;

export interface RawConnection {
  readonly connection: OracleDb.Connection;
  /** The library has no way to end a connection that is waiting for an answer, nor to show its progress. */
  readonly socket: Socket;
}

interface ThinConnection extends OracleDb.Connection {
  readonly _impl?: { readonly nscon?: { readonly ntAdapter?: { readonly stream?: Socket } } };
}

/** Gives up when the signal fires, as the library's own time limit ends with the listener's answer. */
export async function openRawConnection(
  library: Library,
  attributes: OracleDb.ConnectionAttributes,
  signal: AbortSignal,
): Promise<RawConnection> {
  signal.throwIfAborted();
  const opening = library.getConnection(attributes).then((connection) => withSocket(connection, library));
  const raw = await Promise.race([opening, once(signal, 'abort').then(() => undefined)]);
  if (raw) return raw;
  opening.then(({ socket }) => socket.destroy()).catch(() => {});
  throw signal.reason;
}

async function withSocket(connection: ThinConnection, library: Library): Promise<RawConnection> {
  // oxlint-disable-next-line no-underscore-dangle
  const socket = connection._impl?.nscon?.ntAdapter?.stream;
  if (typeof socket?.destroy === 'function') return { connection, socket };
  await connection.close().catch(() => {});
  const message = `oracledb ${library.versionString} does not show its socket, which Windlass needs to cancel a statement; install the version in Windlass's peerDependencies`;
  throw new WindlassError('USAGE', message);
}

/** Asks over a second connection. A server that answers but hides its sessions is assumed to be running the statement. */
export async function isServerWorking(
  library: Library,
  attributes: OracleDb.ConnectionAttributes,
  sessionId: string,
  seconds: number,
): Promise<boolean> {
  const signal = AbortSignal.timeout(Math.ceil(1000 * seconds));
  const raw = await openRawConnection(library, attributes, signal).catch(() => undefined);
  if (!raw) return false;
  signal.addEventListener('abort', () => raw.socket.destroy());
  try {
    const sql = "SELECT 1 FROM gv$session WHERE audsid = :1 AND status = 'ACTIVE'";
    return (await raw.connection.execute(sql, [sessionId])).rows!.length > 0;
  } catch (error) {
    return numberOf(error) === NO_SUCH_TABLE;
  } finally {
    await raw.connection.close().catch(() => {});
    raw.socket.destroy();
  }
}
