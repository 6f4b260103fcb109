import { readFileSync } from 'node:fs';
import { isIPv4 } from 'node:net';
import { codeOf, messageOf, quoted, WindlassError } from '../../lib/core/errors.js';

/** Whether the peer could not be reached, or went away. */
export function isNetworkError(error: unknown): boolean {
  return /^E(?:CONN|TIMEDOUT|PIPE|HOSTUNREACH|NETUNREACH|NOTFOUND|AI_AGAIN|NOENT)/.test(codeOf(error) ?? '');
}

export function tlsFile(path: string | undefined): Buffer | undefined {
  try {
    return path === undefined ? undefined : readFileSync(path);
  } catch (cause) {
    throw new WindlassError('USAGE', `cannot read a TLS file: ${messageOf(cause)}`, { cause });
  }
}

/** How a password would travel to a server. */
export interface Route {
  readonly isEncrypted: boolean;
  /** A connected socket's `remoteAddress`, a URL's host name, or the path of a Unix socket. */
  readonly peer: string | undefined;
  /** The user has turned TLS off by name. A default or a fallback does not count. */
  readonly isTlsDisabled: boolean;
}

/** Whether a server that asks for the password itself, and not for a proof of it, may have it. */
export function maySendClearPassword({ isEncrypted, peer, isTlsDisabled }: Route): boolean {
  return isEncrypted || isTlsDisabled || (peer !== undefined && isLocal(peer));
}

/** `requireTls` and `disableTls` are the settings as they are typed, such as `sslmode=require`. */
export function clearPasswordRefusal(requireTls: string, disableTls: string): WindlassError {
  return new WindlassError(
    'UNSAFE',
    `the server asks for the password in clear text, and the connection is not encrypted; use ${requireTls}, or ${disableTls} to send it anyway`,
  );
}

function isLocal(peer: string): boolean {
  const address = peer.replace(/^\[(.*)\]$/, '$1').replace(/^::ffff:/i, '');
  if (isIPv4(address)) return address.startsWith('127.');
  return address === '::1' || address.toLowerCase() === 'localhost' || address.startsWith('/');
}

/** `kind` is what the message calls the URL, such as "a MySQL URL". */
export function checkParameters(
  kind: string,
  given: ReadonlyMap<string, string>,
  known: readonly string[],
): void {
  const unknown = [...given.keys()].find((name) => !known.includes(name));
  if (unknown === undefined) return;
  throw new WindlassError(
    'USAGE',
    `${kind} takes no parameter ${quoted(unknown)}; it takes ${known.join(', ')}`,
  );
}

export function parsePort(given: string | number): number {
  const port = Number(given);
  if (Number.isInteger(port) && port >= 1 && port <= 65_535) return port;
  throw new WindlassError('USAGE', 'the port must be 1 to 65535');
}
