import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { RejectsPolicy } from './rejects.js';
import { mayDelete } from '../endpoints/files/sets/may-delete.js';
import { WindlassError } from '../core/errors.js';
import type { RejectOptions } from '../core/options/definitions.js';
import type { Endpoint, Scope } from '../endpoints/endpoint.js';
import { resolveLocation } from '../endpoints/resolve-location.js';

/** `ends` are the places of the transfer, which the rejects must not replace. A target has all its options in `out`. */
export function rejectsPolicy(
  { rejects, maxRejects }: RejectOptions,
  ends: readonly Endpoint[],
  scope?: Scope,
): RejectsPolicy | undefined {
  if (rejects === undefined) {
    if (maxRejects)
      throw new WindlassError('USAGE', 'maxRejects needs the rejects option, the file that keeps the rows');
    return undefined;
  }
  const endpoint = resolveLocation(rejects, scope);
  if (endpoint.kind !== 'file') throw new WindlassError('USAGE', 'the rejects must go to a file');
  if (
    ends.some(
      (end) =>
        identityOf(end.kind === 'table' ? end.database : end.identity) === identityOf(endpoint.identity),
    )
  ) {
    throw new WindlassError(
      'USAGE',
      'the rejects must go to a file of their own, not to the source or the target',
    );
  }
  if (ends.some((end) => end.kind === 'file' && mayDelete(end, { ...endpoint, out: { literal: true } })))
    throw new WindlassError(
      'USAGE',
      `the target's deletePatterns would delete the rejects, ${endpoint.label}`,
    );
  return {
    limit: maxRejects ?? Infinity,
    createFile: async (context) =>
      (await endpoint.store({ ...endpoint.out })).create(endpoint.path, context, { isPrivate: true }),
  };
}

/** The same for every path to a file, whether or not it exists yet. */
function identityOf(path: string): string {
  try {
    const { dev, ino } = statSync(path);
    return `${dev}:${ino}`;
  } catch {
    const folder = dirname(path);
    return folder === path ? path : join(identityOf(folder), basename(path));
  }
}
