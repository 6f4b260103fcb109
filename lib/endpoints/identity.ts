import { statSync } from 'node:fs';
import type { Endpoint } from './endpoint.js';

/** Whether two endpoints are known to be one file or table. Streams, and tables without a name, never are. */
export function isSame(a: Endpoint, b: Endpoint): boolean {
  const isUnnamed = a.kind === 'table' ? !a.table && !a.impliedName : a.identity === '' || a.identity === '-';
  return a.identity === b.identity && !isUnnamed;
}

/** Likewise, but standard output is one too. */
export function isSameTarget(a: Endpoint, b: Endpoint): boolean {
  return isSame(a, b) || (a.identity === '-' && b.identity === '-');
}

/** Sets are taken to share files when all that their paths have before any pattern agrees. */
export function mayShareFiles(a: Endpoint, b: Endpoint): boolean {
  if (a.kind !== 'file' || b.kind !== 'file') return false;
  const [start, other] = [a, b].map(({ identity }) => identity.replace(/[*{[].*/s, '')) as [string, string];
  return (
    (start !== a.identity && other.startsWith(start)) || (other !== b.identity && start.startsWith(other))
  );
}

/** Two sets in one base path are not the same endpoint. */
export function withPattern(endpoint: Endpoint, pattern: string | undefined): Endpoint {
  return pattern === undefined
    ? endpoint
    : { ...endpoint, identity: `${endpoint.identity.replace(/\/$/, '')}/${pattern}` };
}

/** A stream, which opening would use up. */
export function isOneShot({ kind, identity }: Endpoint): boolean {
  if (kind !== 'file') return false;
  try {
    const stats = identity === '-' ? undefined : statSync(identity);
    return !stats || !(stats.isFile() || stats.isDirectory());
  } catch {
    return false;
  }
}
