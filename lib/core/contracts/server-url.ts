import { unescape } from 'node:querystring';
import { WindlassError } from '../errors.js';

interface ServerUrl {
  readonly user?: string;
  readonly password?: string;
  readonly host?: string;
  readonly port?: string;
  readonly database?: string;
  readonly parameters: ReadonlyMap<string, string>;
  /** The URL without its password and parameters. */
  readonly label: string;
}

// A password with a bare / or ? in it leaves its @ where this allows none.
const SERVER_URL =
  /^(\w+):\/\/(?:([^:/?]*)(?::([^/?]*))?@)?((\[[^\]]*\]|[^:/?@]*)(?::(\d*))?(?:\/([^?@]*))?)(?:\?(.*))?$/s;

/** Any part may be missing, which `URL` would not allow, and a plus sign is itself. */
export function parseServerUrl(url: string): ServerUrl {
  const [, scheme, user, password, place, host, port, database, query] = SERVER_URL.exec(url) ?? [];
  if (scheme === undefined || (database === undefined && port !== undefined && query?.includes('@')))
    throw malformedUrl(url);
  const pairs = (query?.split('&') ?? []).filter(Boolean).map((pair) => {
    const [name, ...value] = pair.split('=');
    return [unescape(name!), unescape(value.join('='))] as const;
  });
  return {
    user: decoded(user),
    password: decoded(password),
    host: decoded(host?.replace(/^\[(.*)\]$/, '$1')),
    port: port || undefined,
    database: decoded(database),
    parameters: new Map(pairs),
    label: `${scheme.toLowerCase()}://${user === undefined ? '' : `${user}@`}${place}`,
  };
}

/** It shows only the scheme, as any other part may be a password. */
export function malformedUrl(url: string): WindlassError {
  const scheme = /^\w*/.exec(url)![0];
  const message = `the ${scheme} location must look like ${scheme}://user@host:port/database#table, with any of / ? # @ % in a password or database percent-encoded`;
  return new WindlassError('USAGE', message);
}

function decoded(part: string | undefined): string | undefined {
  return part ? unescape(part) : undefined;
}
