import { resolve } from 'node:path';
import { WindlassError } from '../../../core/errors.js';
import { optionName } from '../../../core/options/advice.js';
import { STORE_OPTIONS, type StoreName, type StoreOptions } from '../../../core/options/definitions.js';
import type { Endpoint, Scope } from '../../../endpoints/endpoint.js';
import type { FileEndpoint } from '../../../endpoints/files/file-endpoint.js';
import { setPathOf, splitBefore } from '../../../endpoints/files/sets/set-path.js';
import { isOneShot } from '../../../endpoints/identity.js';
import { resolveLocation } from '../../../endpoints/resolve-location.js';
import type { Transfer } from '../../spec.js';

/** A folder, as data from which any machine can open it. */
export interface StagingAddress {
  readonly storeName: StoreName | undefined;
  readonly root: string;
  readonly path: string;
  readonly options: StoreOptions;
}

/** The folder in which runs make their own. It throws for wrong usage. */
export function stagingParentOf(transfer: Transfer): StagingAddress {
  const { source, target, spec, scope } = transfer;
  const { staging } = spec.splits!;
  const ends = [
    { endpoint: target, options: spec.target.options, side: 'target' as const },
    { endpoint: source, options: spec.source.options, side: 'source' as const },
  ].flatMap(({ endpoint, ...rest }) => (isStored(endpoint, scope) ? [{ endpoint, ...rest }] : []));

  if (staging !== undefined) {
    const endpoint = resolveLocation(staging, scope);
    if (!isStored(endpoint, scope))
      throw new WindlassError('USAGE', `${optionName('staging')} must name a folder`);
    const neighbour = ends.find((end) => end.endpoint.root === endpoint.root);
    return addressOf(endpoint, endpoint.path.replace(/(?<=.)\/+$/, ''), {
      ...neighbour?.options,
      ...endpoint.out,
    });
  }
  if (!ends[0]) {
    const message = `with no file at either end, Spark needs ${optionName('staging')}: a folder that every executor reaches`;
    throw new WindlassError('USAGE', message);
  }
  const { endpoint, options, side } = ends[0];
  const { base } = setPathOf(endpoint, options, side) ?? splitBefore(endpoint.path, endpoint.path.length);
  return addressOf(endpoint, base, options);
}

/** A resource with rules of its own opens its store in a way that no address can say. */
export function isStored(
  endpoint: Endpoint,
  { resources }: Scope,
): endpoint is Extract<Endpoint, { kind: 'file' }> {
  const resource = resources?.get(endpoint.resource ?? '');
  return (
    endpoint.kind === 'file' && endpoint.path !== '' && !isOneShot(endpoint) && resource?.kind !== 'files'
  );
}

function addressOf({ storeName, root }: FileEndpoint, path: string, given: object): StagingAddress {
  if (!storeName) return { storeName, root, path: resolve(path), options: {} };
  const options = Object.entries(given).filter(([name]) => name in STORE_OPTIONS[storeName]);
  return { storeName, root, path, options: Object.fromEntries(options) };
}
