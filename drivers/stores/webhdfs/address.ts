import { userInfo } from 'node:os';
import { unescape } from 'node:querystring';
import { WindlassError } from '../../../lib/core/errors.js';

interface Address {
  /** What messages put before a path. */
  readonly label: string;
  readonly user: string | undefined;
  /** The origin of each NameNode, such as `http://nn1:9870`. */
  readonly origins: readonly string[];
}

const ROOT = /^(s?)webhdfs:\/\/(?:([^/]*)@)?([^/@]*)\/?$/i;
const HOST = /^(\[[\da-f:.]+\]|[^\s:?#\\[\]]+)(?::(\d+))?$/i;

/** No message shows the root, as a mistyped password may be anywhere in it. */
export function parseAddress(root: string): Address {
  const [, secure, user, hosts = ''] = ROOT.exec(root) ?? [];
  if (user?.includes(':'))
    throw new WindlassError(
      'USAGE',
      'a WebHDFS location takes no password; give a user name alone, and set WEBHDFS_PASSWORD or delegationToken',
    );
  const origins = hosts.split(',').map((host) => {
    const [, name, port = secure ? 9871 : 9870] = HOST.exec(host.trim()) ?? [];
    const origin = `${secure ? 'https' : 'http'}://${name}:${port}`;
    if (name !== undefined && URL.canParse(origin)) return origin;
    const shape = 'webhdfs://user@host:port/path, with a comma between NameNodes';
    throw new WindlassError('USAGE', `a WebHDFS location must look like ${shape}`);
  });
  return { label: root.replace(/\/$/, ''), user: user ? unescape(user) : undefined, origins };
}

/** What comes between a server's origin and the path of a file. */
export function apiPathOf(pathPrefix = ''): string {
  const levels = pathPrefix
    .replace(/\/webhdfs\/v1\/?$/, '')
    .split('/')
    .filter((level) => level !== '');
  if (levels.some((level) => /^\.\.?$|[:?#]/.test(level)))
    throw new WindlassError('USAGE', 'pathPrefix must be a path, such as /gateway/default');
  return ['', ...levels.map(encodeURIComponent), 'webhdfs', 'v1'].join('/');
}

/** Whom Hadoop's own client would act as. */
export function defaultUser(): string {
  try {
    return process.env.HADOOP_USER_NAME || userInfo().username;
  } catch {
    throw new WindlassError('USAGE', 'the system has no name for this user; write webhdfs://user@host/path');
  }
}
