import type { Written } from './files/file-endpoint.js';
import type { Endpoint, Scope } from './endpoint.js';
import { resolveLocation } from './resolve-location.js';

/**
 * The source, told what its run writes, so that a pattern does not match those files. Each of the `written` endpoints has
 * all its options in `out`. The function is called only when the source is opened.
 */
export function withOwnOutputs(source: Endpoint, written: () => readonly Endpoint[]): Endpoint {
  if (source.kind !== 'file') return source;
  const ownOutputs = (): Written[] => [
    ...(source.ownOutputs?.() ?? []),
    ...written().filter((endpoint) => endpoint.kind === 'file'),
  ];
  return { ...source, ownOutputs };
}

/** The file of the `rejects` option, if it is set, as one of a run's outputs. */
export function rejectsEndpoints(rejects: string | undefined, scope?: Scope): Endpoint[] {
  return rejects === undefined ? [] : [asOneFile(resolveLocation(rejects, scope))];
}

/** The endpoint as an output whose path is no pattern. */
export function asOneFile<Own extends Endpoint>(endpoint: Own): Own {
  return { ...endpoint, out: { literal: true } };
}
