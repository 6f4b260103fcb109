import type { Endpoint } from '../endpoints/endpoint.js';
import { isSame, isSameTarget, mayShareFiles } from '../endpoints/identity.js';
import { sourcesOf, targetsOf, type Transfer } from '../engine/spec.js';

/** Whether what is written to `target` may show in what a step reads. A query may read any table of its database. */
export function feeds(target: Endpoint, step: Transfer): boolean {
  const hasQuery = step.spec.source.options.query !== undefined;
  return sourcesOf(step).some((source) =>
    target.kind === 'table' && source.kind === 'table' && (source === step.source ? hasQuery : !source.table)
      ? target.database === source.database
      : isSame(target, source) || mayShareFiles(target, source),
  );
}

/** Two transfers keep their order if one writes what the other uses. */
export function mustWaitFor(step: Transfer, other: Transfer): boolean {
  return (
    targetsOf(step).some((target) => blocks(target, other)) ||
    targetsOf(other).some((target) => blocks(target, step))
  );
}

function blocks(target: Endpoint, other: Transfer): boolean {
  if (target.kind === 'table' && target.locksWholeDatabase) {
    return [...sourcesOf(other), ...targetsOf(other)].some(
      (endpoint) => endpoint.kind === 'table' && endpoint.database === target.database,
    );
  }
  return feeds(target, other) || targetsOf(other).some((own) => isSameTarget(target, own));
}
