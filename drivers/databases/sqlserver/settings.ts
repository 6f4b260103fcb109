import { isIP } from 'node:net';
import type { ConnectionConfiguration, ConnectionOptions } from 'tedious';
import { parseServerUrl } from '../../../lib/core/contracts/server-url.js';
import { WindlassError } from '../../../lib/core/errors.js';
import { checkParameters, parsePort, tlsFile } from '../../shared/network.js';

/** Named as the properties of Microsoft's JDBC driver are, but for `ca`. */
const PARAMETERS = [
  'instanceName',
  'applicationName',
  'applicationIntent',
  'encrypt',
  'trustServerCertificate',
  'hostNameInCertificate',
  'ca',
];

const FLAG = { true: true, false: false };

/** The library takes 0 for a limit that has passed. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const LARGEST_PACKET_OVER_TLS = 16_383;

export function clientConfig(url: string, timeout: number): ConnectionConfiguration {
  const { parameters, host = 'localhost', port, user, password, database } = parseServerUrl(url);
  checkParameters('a SQL Server URL', parameters, PARAMETERS);
  if (user === undefined) throw usage('a SQL Server URL needs a user, as in sqlserver://user@host/database');

  const instanceName = port === undefined ? parameters.get('instanceName') : undefined;
  return {
    server: host,
    authentication: {
      type: 'default',
      options: { userName: user, password: password ?? process.env.SQLCMDPASSWORD },
    },
    options: {
      ...(instanceName ? { instanceName } : { port: parsePort(port ?? 1433) }),
      ...tlsOptions(host, parameters),
      database,
      appName: parameters.get('applicationName') ?? 'windlass',
      readOnlyIntent: choice(parameters, 'applicationIntent', { ReadOnly: true, ReadWrite: false }),
      connectTimeout: Math.min(1000 * timeout || Infinity, LONGEST_TIMER_MS),
      requestTimeout: 0,
      maxRetriesOnTransientErrors: 0,
      packetSize: LARGEST_PACKET_OVER_TLS,
    },
  };
}

function tlsOptions(host: string, parameters: ReadonlyMap<string, string>): ConnectionOptions {
  const encrypt = choice(parameters, 'encrypt', { ...FLAG, strict: 'strict' as const }) ?? true;
  const trustServerCertificate = choice(parameters, 'trustServerCertificate', FLAG) ?? false;
  const serverName = parameters.get('hostNameInCertificate');
  const ca = tlsFile(parameters.get('ca'));
  if ((ca ?? serverName) !== undefined && (!encrypt || trustServerCertificate))
    throw usage('ca and hostNameInCertificate need encryption, and a certificate that is not simply trusted');
  // Node objects to an address as the name in a handshake, and any name will do if nothing is verified.
  const placeholderName = encrypt === true && trustServerCertificate && isIP(host) ? 'sqlserver' : undefined;
  return {
    encrypt,
    trustServerCertificate,
    serverName: serverName ?? placeholderName,
    cryptoCredentialsDetails: { ca },
  };
}

function choice<Meaning>(
  parameters: ReadonlyMap<string, string>,
  name: string,
  meanings: Record<string, Meaning>,
): Meaning | undefined {
  const value = parameters.get(name)?.toLowerCase();
  if (value === undefined) return undefined;
  const match = Object.entries(meanings).find(([word]) => word.toLowerCase() === value);
  if (!match) throw usage(`${name} must be one of ${Object.keys(meanings).join(', ')}`);
  return match[1];
}

function usage(message: string): WindlassError {
  return new WindlassError('USAGE', message);
}
