import type { Defaults } from '../../endpoints/endpoint.js';
import type { Section } from '../section.js';
import type { DriverProperties } from './driver-properties.js';

/** A JDBC URL and its properties, translated to a Windlass URL and options. */
export interface Connection extends Defaults {
  readonly url: string;
}

/** Translates the parts of `jdbc:NAME:address?query`. Returns undefined for an unsupported form of address. */
export type Translate = (address: string, query: string, section: Section) => Connection | undefined;

export interface Server {
  readonly hostAndPort: string;
  /** Percent-encoded. */
  readonly database: string;
}

const ADDRESS = /^\/\/((?:\[[\da-f:.]+\]|[\w.-]*)(?::\d+)?)(?:\/([^/@#;]*))?$/i;

/** Parses `//host:port/database`. Returns undefined for a list of hosts or any other form. */
export function serverAt(address: string): Server | undefined {
  const [, hostAndPort, database = ''] = ADDRESS.exec(address) ?? [];
  return hostAndPort === undefined
    ? undefined
    : { hostAndPort: hostAndPort.replace(/^(?=:|$)/, 'localhost'), database };
}

export function serverUrl(
  scheme: string,
  { hostAndPort, database }: Server,
  properties: DriverProperties,
  parameters: Record<string, string | undefined>,
): string {
  const [user, password] = ['user', 'password'].map((name) => encodeURIComponent(properties.get(name) ?? ''));
  const credentials = user || password ? `${user}${password && `:${password}`}@` : '';
  const query = Object.entries(parameters)
    .flatMap(([name, value]) => (value ? [`${name}=${encodeURIComponent(value)}`] : []))
    .join('&');
  return `${scheme}://${credentials}${hostAndPort}/${database}${query && `?${query}`}`;
}
