import type { Defaults } from '../../endpoints/endpoint.js';
import type { Section } from '../section.js';
import type { DriverProperties } from './driver-properties.js';

/** What a JDBC URL and its properties come to. */
export interface Connection extends Defaults {
  readonly url: string;
}

/** Takes the parts of `jdbc:NAME:address?query`. An address of a form that is not supported gives nothing. */
export type Translate = (address: string, query: string, section: Section) => Connection | undefined;

export interface Server {
  readonly hostAndPort: string;
  /** Percent-encoded. */
  readonly database: string;
}

const ADDRESS = /^\/\/((?:\[[\da-f:.]+\]|[\w.-]*)(?::\d+)?)(?:\/([^/@#;]*))?$/i;

/** A list of hosts, or any other way to name one, gives nothing. */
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
