/**
 * The sessions, by server, that this process could not terminate because the server was unreachable. They may still
 * hold locks, which would block a retry for ever.
 */
const abandoned = new Map<string, Set<string>>();

export function abandon(server: string, session: string): void {
  abandoned.set(server, (abandoned.get(server) ?? new Set<string>()).add(session));
}

/** For a new connection to call before it takes any lock. A session that `end` fails on is kept for the next. */
export async function endAbandoned(server: string, end: (session: string) => Promise<void>): Promise<void> {
  const sessions = abandoned.get(server) ?? new Set();
  for (const session of sessions) {
    await end(session);
    sessions.delete(session);
  }
}
