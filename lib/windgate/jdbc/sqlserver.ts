import { serverAt, serverUrl, type Translate } from './connection.js';
import { DriverProperties } from './driver-properties.js';

const IGNORED = [
  'disableStatementPooling',
  'lastUpdateCount',
  'packetSize',
  'responseBuffering',
  'selectMethod',
  'sendStringParametersAsUnicode',
  'sendTimeAsDatetime',
  'statementPoolingCacheSize',
  'useBulkCopyForBatchInsert',
  'workstationID',
];

/** The driver takes a name in any case, and has synonyms for some. */
const NAMES = new Map([
  ...[
    ...IGNORED,
    'user',
    'password',
    'serverName',
    'portNumber',
    'instanceName',
    'databaseName',
    'applicationName',
    'applicationIntent',
    'encrypt',
    'trustServerCertificate',
    'hostNameInCertificate',
    'integratedSecurity',
    'authentication',
  ].map((name) => [name.toLowerCase(), name] as const),
  ['username', 'user'],
  ['server', 'serverName'],
  ['port', 'portNumber'],
  ['database', 'databaseName'],
]);

const ADDRESS = /^\/\/([^\\:;]*)(?:\\([^:;]+))?(?::(\d+))?(;.*)?$/s;

/** A value in braces may hold a semicolon, and a closing brace if that is doubled. */
const PROPERTY = /;\s*(?:([^=;]+?)\s*=\s*(?:\{((?:[^}]|\}\})*)\}|(?!\s*\{)([^;]*?))\s*)?(?=;|$)/gy;

/** The URL has no query, so a question mark is part of a value. */
export const sqlServer: Translate = (_address, _query, section) => {
  const whole = section.text('url')!.slice('jdbc:sqlserver:'.length);
  const [, host, instance, port, list = ''] = ADDRESS.exec(whole) ?? [];
  const pairs = [...list.matchAll(PROPERTY)];
  if (host === undefined || pairs.map(([text]) => text).join('') !== list) return undefined;
  const inUrl = pairs.flatMap(([, name, braced, plain]): [string, string][] =>
    name === undefined
      ? []
      : [[NAMES.get(name.toLowerCase()) ?? name, braced?.replaceAll('}}', '}') ?? plain!]],
  );
  const properties = new DriverProperties(section, new URLSearchParams(inUrl).toString(), 'keys');
  const name = properties.get('serverName') ?? host;
  const number = properties.get('portNumber') ?? port;
  const database = encodeURIComponent(properties.get('databaseName') ?? '');
  const server = serverAt(
    `//${name.includes(':') ? `[${name}]` : name}${number ? `:${number}` : ''}/${database}`,
  );
  if (!server) return undefined;

  if (properties.flag('integratedSecurity'))
    throw properties.refusal('integratedSecurity', 'cannot be honoured; give a user and a password');
  properties.choice('authentication', { SqlPassword: true, NotSpecified: true });
  const url = serverUrl('sqlserver', server, properties, {
    instanceName: properties.get('instanceName') ?? instance,
    applicationName: properties.get('applicationName'),
    applicationIntent: properties.get('applicationIntent'),
    ...tlsParameters(name, properties),
  });
  properties.reportRest(IGNORED);
  return { url, in: {}, out: {} };
};

/**
 * With `encrypt=false`, the Java driver still encrypts the login without verifying the server. Windlass then encrypts
 * everything that way.
 */
function tlsParameters(host: string, properties: DriverProperties): Record<string, string | undefined> {
  const encrypt = properties.choice('encrypt', { true: 'true', false: 'false', strict: 'strict' });
  const trusts = properties.flag('trustServerCertificate');
  const name = properties.get('hostNameInCertificate');
  // Drop a wildcard that covers the host, as Azure's does, because checking the host's own name is equivalent.
  const hostNameInCertificate = name?.startsWith('*.') && host.endsWith(name.slice(1)) ? undefined : name;
  if (encrypt === 'strict') return { encrypt, hostNameInCertificate };
  return trusts || encrypt === 'false' ? { trustServerCertificate: 'true' } : { hostNameInCertificate };
}
