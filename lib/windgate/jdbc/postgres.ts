import { javaZone } from '../java-zone.js';
import { serverAt, serverUrl, type Translate } from './connection.js';
import { DriverProperties } from './driver-properties.js';

const IGNORED = [
  'assumeMinServerVersion',
  'autosave',
  'binaryTransfer',
  'charSet',
  'defaultRowFetchSize',
  'loggerFile',
  'loggerLevel',
  'loglevel',
  'logUnclosedConnections',
  'preferQueryMode',
  'preparedStatementCacheQueries',
  'prepareThreshold',
  'protocolVersion',
  'receiveBufferSize',
  'reWriteBatchedInserts',
  'sendBufferSize',
  'stringtype',
  'tcpKeepAlive',
  'tcpNoDelay',
];

export const postgres: Translate = (address, query, section) => {
  const server = serverAt(address.startsWith('//') ? address : `///${address.replace(/^\/$/, '')}`);
  if (!server) return undefined;
  const properties = new DriverProperties(section, query, 'url');
  const timeouts = [properties.get('connectTimeout'), properties.get('loginTimeout')];
  const url = serverUrl('postgres', server, properties, {
    ...tlsParameters(properties),
    options: serverOptions(properties),
    application_name: properties.get('ApplicationName'),
    connect_timeout: timeouts.find((seconds) => /^\d+$/.test(seconds ?? '')),
  });
  // These allow a connection without GSS encryption.
  properties.choice('gssEncMode', { disable: true, allow: true, prefer: true });
  properties.reportRest(IGNORED);
  return { url };
};

function tlsParameters(properties: DriverProperties): Record<string, string | undefined> {
  const validates = properties.choice('sslfactory', {
    'org.postgresql.ssl.LibPQFactory': true,
    'org.postgresql.ssl.jdbc4.LibPQFactory': true,
    'org.postgresql.ssl.NonValidatingFactory': false,
  });
  const implied = properties.flag('ssl') ? (validates === false ? 'require' : 'verify-full') : undefined;
  const sslkey = properties.get('sslkey');
  if (/\.(?:pk8|der|p12|pfx)$/i.test(sslkey ?? ''))
    throw properties.refusal('sslkey', 'must name a PEM file');
  return {
    sslmode: properties.get('sslmode')?.toLowerCase() || implied,
    sslrootcert: properties.get('sslrootcert'),
    sslcert: properties.get('sslcert'),
    sslkey,
    sslpassword: properties.get('sslpassword'),
    channel_binding: properties.choice('channelBinding', {
      disable: 'disable',
      prefer: 'prefer',
      require: 'require',
    }),
  };
}

function serverOptions(properties: DriverProperties): string {
  const schema = properties.get('currentSchema');
  const zone = javaZone();
  return [
    // The JDBC driver gives the session its client's zone, on which a condition may depend.
    zone && `-c timezone=${zone}`,
    properties.get('options'),
    schema && `-c search_path=${schema.replace(/[\s\\]/g, '\\$&')}`,
    properties.flag('readOnly') && '-c default_transaction_read_only=on',
  ]
    .filter(Boolean)
    .join(' ');
}
