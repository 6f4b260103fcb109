import { serverAt, serverUrl, type Translate } from './connection.js';
import { DriverProperties } from './driver-properties.js';

type Flavour = 'mysql' | 'mariadb';

const IGNORED = [
  'allowMultiQueries',
  'autoReconnect',
  'cachePrepStmts',
  'characterEncoding',
  'characterSetResults',
  'defaultFetchSize',
  'prepStmtCacheSize',
  'prepStmtCacheSqlLimit',
  'rewriteBatchedStatements',
  'tcpKeepAlive',
  'tcpNoDelay',
  'useBulkStmts',
  'useCompression',
  'useCursorFetch',
  'useLocalSessionState',
  'useServerPrepStmts',
  'useUnicode',
];

/** The `sslMode` values of both the MySQL and the MariaDB driver. */
const TLS_MODES = {
  DISABLED: 'DISABLED',
  PREFERRED: 'PREFERRED',
  REQUIRED: 'REQUIRED',
  VERIFY_CA: 'VERIFY_CA',
  VERIFY_IDENTITY: 'VERIFY_IDENTITY',
  disable: 'DISABLED',
  trust: 'REQUIRED',
  'verify-ca': 'VERIFY_CA',
  'verify-full': 'VERIFY_IDENTITY',
};

export function mysqlFamily(flavour: Flavour): Translate {
  return (address, query, section) => {
    const server = serverAt(address);
    if (!server) return undefined;
    const properties = new DriverProperties(section, query, 'keys');
    const implied = impliedTlsMode(flavour, properties);
    const mode = properties.choice('sslMode', TLS_MODES) ?? implied;
    const authority = properties.get('serverSslCert');
    if (/^(?:classpath:|-----)/.test(authority ?? ''))
      throw properties.refusal('serverSslCert', 'must name a PEM file');
    // Without TLS the client asks the server for its key whenever a password needs one.
    if (properties.flag('allowPublicKeyRetrieval') === false && !/^(?:REQUIRED|VERIFY)/.test(mode ?? ''))
      throw properties.refusal('allowPublicKeyRetrieval', 'can be false only if TLS is required');
    const forbidsLoadData = [
      properties.flag('allowLoadLocalInfile'),
      properties.flag('allowLocalInfile'),
    ].includes(false);
    const nullsZeroDates = /^convert_?to_?null$/i.test(properties.get('zeroDateTimeBehavior') ?? '');
    const url = serverUrl(flavour, server, properties, {
      socket: properties.get('localSocket'),
      'ssl-mode': mode,
      'ssl-ca': authority,
    });
    properties.reportRest(IGNORED);
    return {
      url,
      in: nullsZeroDates ? { invalidDates: 'null' } : {},
      out: forbidsLoadData ? { method: 'insert' } : {},
    };
  };
}

/** Derives the TLS mode from the flags that both drivers had before `sslMode`. */
function impliedTlsMode(flavour: Flavour, properties: DriverProperties): string | undefined {
  const [upper, lower, requires, verifies, trusts, skipsHost] = [
    'useSSL',
    'useSsl',
    'requireSSL',
    'verifyServerCertificate',
    'trustServerCertificate',
    'disableSslHostnameVerification',
  ].map((name) => properties.flag(name));
  const uses = upper ?? lower;
  if (uses === false) return 'DISABLED';
  if (flavour === 'mariadb' && uses && !trusts && verifies !== false)
    return skipsHost ? 'VERIFY_CA' : 'VERIFY_IDENTITY';
  if (verifies) return 'VERIFY_CA';
  return uses || requires ? 'REQUIRED' : undefined;
}
