import { serverUrl, type Translate } from './connection.js';
import { DriverProperties } from './driver-properties.js';

const IGNORED = [
  'defaultBatchValue',
  'defaultExecuteBatch',
  'defaultNChar',
  'defaultRowPrefetch',
  'fixedString',
  'includeSynonyms',
  'remarksReporting',
  'SetBigStringTryClob',
  'oracle.jdbc.defaultLobPrefetchSize',
  'oracle.jdbc.defaultNChar',
  'oracle.jdbc.defaultRowPrefetch',
  'oracle.jdbc.fanEnabled',
  'oracle.jdbc.implicitStatementCacheSize',
  'oracle.jdbc.J2EE13Compliant',
  'oracle.jdbc.mapDateToTimestamp',
  'oracle.jdbc.timezoneAsRegion',
  'oracle.net.disableOob',
  'oracle.net.keepAlive',
  'v$session.program',
];

/** The user and password are optional, and either may be in double quotes. */
const THIN = /^thin:(?:("[^"]*"|[^/@"]+)\/("[^"]*"|[^@"]*))?@(.+)$/s;

const HOST = String.raw`(\[[\da-f:.]+\]|[\w.-]+)`;
const BY_SID = new RegExp(String.raw`^(?:\/\/)?${HOST}:(\d+):([\w.$#-]+)$`, 'i');
const BY_SERVICE = new RegExp(
  String.raw`^(?:(?:(tcps?):)?\/\/)?${HOST}(?::(\d+))?\/([\w.$#-]+)(?::dedicated)?$`,
  'i',
);
const ALIAS_OR_DESCRIPTOR = /^(?:[\w.-]+|\(.*\))$/s;

/** A wallet's folder, by itself or in the notation of Oracle Net. */
const WALLET = /^(?:\(.*\(\s*DIRECTORY\s*=\s*"?([^()"]+?)"?\s*\)[\s)]*|(?:file:)?([^(].*))$/is;

export const oracle: Translate = (address, query, section) => {
  const [, user, password, name = ''] = THIN.exec(address) ?? [];
  const server = serverOf(name.trim());
  if (!server) return undefined;
  const inUrl = user === undefined ? [] : [`user=${encoded(user)}`, `password=${encoded(password!)}`];
  const properties = new DriverProperties(section, [query, ...inUrl].join('&'), 'keys');
  const either = (parameter: string): string | undefined =>
    [properties.get(parameter), properties.get(`oracle.net.${parameter}`)].find(Boolean);
  // oracledb's thin mode does not support Oracle's native encryption.
  for (const service of ['encryption', 'crypto_checksum'])
    properties.choice(`oracle.net.${service}_client`, { ACCEPTED: true, REJECTED: true });
  const [, folder, plainFolder] = WALLET.exec(either('wallet_location') ?? '') ?? [];
  const ignoresName = /^(?:false|off|no)$/i.test(either('ssl_server_dn_match') ?? '');
  const url = serverUrl('oracle', server, properties, {
    ...server.parameters,
    config_dir: [properties.get('TNS_ADMIN'), either('tns_admin')].find(Boolean),
    wallet_location: folder ?? plainFolder,
    wallet_password: either('wallet_password'),
    ssl_server_dn_match: ignoresName ? 'false' : undefined,
    ssl_server_cert_dn: either('ssl_server_cert_dn'),
  });
  properties.reportRest(IGNORED);
  return { url };
};

function serverOf(
  name: string,
): { hostAndPort: string; database: string; parameters: Record<string, string | undefined> } | undefined {
  const [, sidHost, sidPort, sid] = BY_SID.exec(name) ?? [];
  if (sid) return { hostAndPort: `${sidHost}:${sidPort}`, database: '', parameters: { sid } };
  const [, protocol, host, port = '1521', service] = BY_SERVICE.exec(name) ?? [];
  if (service) {
    const parameters = { protocol: protocol?.toLowerCase() };
    return { hostAndPort: `${host}:${port}`, database: encodeURIComponent(service), parameters };
  }
  return ALIAS_OR_DESCRIPTOR.test(name)
    ? { hostAndPort: '', database: '', parameters: { tns: name } }
    : undefined;
}

function encoded(credential: string): string {
  return encodeURIComponent(credential.replace(/^"(.*)"$/s, '$1'));
}
