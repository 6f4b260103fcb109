import { resolve } from 'node:path';
import { unescape } from 'node:querystring';
import type { Translate } from './connection.js';
import { DriverProperties } from './driver-properties.js';

const IGNORED = [
  'user',
  'password',
  'busy_timeout',
  'cache',
  'cache_size',
  'shared_cache',
  'temp_store',
  'transaction_mode',
];

export const sqlite: Translate = (address, query, section) => {
  const path = address.startsWith('file:')
    ? unescape(address.replace(/^file:(?:\/\/(?:localhost)?)?/, ''))
    : address;
  // A leading colon means memory, or a resource on the class path.
  if (path === '' || path.startsWith(':')) return undefined;
  const properties = new DriverProperties(section, query, 'keys');
  properties.choice('mode', { rw: true, rwc: true });
  properties.reportRest(IGNORED);
  return { url: `sqlite:${resolve(path).replace(/[%?#]/g, (mark) => encodeURIComponent(mark))}` };
};
