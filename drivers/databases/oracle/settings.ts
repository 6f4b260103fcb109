import type { ConnectionAttributes } from 'oracledb';
import { parseServerUrl } from '../../../lib/core/contracts/server-url.js';
import { WindlassError } from '../../../lib/core/errors.js';
import { checkParameters } from '../../shared/network.js';

const PARAMETERS = [
  'sid',
  'protocol',
  'tns',
  'config_dir',
  'wallet_location',
  'wallet_password',
  'ssl_server_dn_match',
  'ssl_server_cert_dn',
];

/** Text that cannot break out of its part of a connect descriptor. */
const PLAIN = /^[\w.$#:-]+$/;

export function connectionAttributes(url: string, timeout: number): ConnectionAttributes {
  const server = parseServerUrl(url);
  const { parameters, user, password = process.env.ORACLE_PASSWORD } = server;
  checkParameters('an Oracle URL', parameters, PARAMETERS);
  if (!user || !password) throw usage('needs a user, and a password in it or in ORACLE_PASSWORD');
  const matchesName = parameters.get('ssl_server_dn_match') ?? 'true';
  if (!/^(?:true|false)$/.test(matchesName)) throw usage('takes ssl_server_dn_match=true or false');
  return {
    user,
    password,
    connectString: connectString(server),
    configDir: parameters.get('config_dir'),
    walletLocation: parameters.get('wallet_location'),
    walletPassword: parameters.get('wallet_password'),
    sslServerDNMatch: matchesName === 'true',
    sslServerCertDN: parameters.get('ssl_server_cert_dn'),
    connectTimeout: Math.ceil(timeout),
    // The cache would keep a described statement with the library's default fetch types, not ours.
    stmtCacheSize: 0,
  };
}

function connectString({ host, port, database, parameters }: ReturnType<typeof parseServerUrl>): string {
  const [tns, sid, protocol] = ['tns', 'sid', 'protocol'].map((name) => parameters.get(name));
  if ([database, sid, tns].filter((name) => name !== undefined).length !== 1)
    throw usage('needs just one of a service name, as in oracle://user@host/service, ?sid= and ?tns=');
  if (tns !== undefined) {
    if ((host ?? port ?? protocol) !== undefined) throw usage('with tns takes no host, port or protocol');
    if (!/^(?:[\w.-]+|\(.*\))$/s.test(tns)) throw usage('takes an alias or a connect descriptor for tns');
    return tns;
  }
  if (protocol !== undefined && !/^tcps?$/.test(protocol)) throw usage('takes protocol=tcp or tcps');
  if (protocol !== 'tcps' && [...parameters.keys()].some((name) => /^(?:wallet|ssl)_/.test(name)))
    throw usage('with a wallet or a certificate needs protocol=tcps');
  if (Number(port) < 1 || Number(port) > 65_535) throw usage('needs a port from 1 to 65535');
  if (![host ?? 'localhost', (database ?? sid)!].every((part) => PLAIN.test(part)))
    throw usage('has a character that no host, service or SID can have');
  const address = `(PROTOCOL=${protocol ?? 'tcp'})(HOST=${host ?? 'localhost'})(PORT=${port ?? 1521})`;
  const service = sid === undefined ? `SERVICE_NAME=${database}` : `SID=${sid}`;
  return `(DESCRIPTION=(ADDRESS=${address})(CONNECT_DATA=(${service})))`;
}

function usage(problem: string): WindlassError {
  return new WindlassError('USAGE', `an Oracle URL ${problem}`);
}
