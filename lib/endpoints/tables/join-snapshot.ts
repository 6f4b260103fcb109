import type { TableEndpoint } from './table-endpoint.js';

const LOCK_SECONDS = 5;

/** The end as it is read for a connection that holds its tables, and its snapshot if there is one. */
export function joiningSnapshot<End extends TableEndpoint>(endpoint: End, snapshot: string | undefined): End {
  const leader = { snapshot, lockSeconds: LOCK_SECONDS };
  return { ...endpoint, connect: (options, context) => endpoint.connect({ ...options, leader }, context) };
}
