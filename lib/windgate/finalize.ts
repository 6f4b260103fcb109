import { finalizeSet } from '../endpoints/files/finalize-files.js';
import { targetOptionsOf } from '../endpoints/open.js';
import { resolveLocation } from '../endpoints/resolve-location.js';
import type { Log } from '../jobs/log/log.js';
import { WindlassError } from '../core/errors.js';
import { loadProfile } from './profile.js';
import { isSimulation } from './runtime-context.js';
import { abortSessions } from './sessions/abort-sessions.js';

/** Removes the session of one execution, or with no id every session, and tells whether that succeeded. */
export async function runFinalize(name: string, executionId: string | undefined, log: Log): Promise<boolean> {
  const profile = await loadProfile(name, (message) => log.warn({}, message));
  const directory = profile.sessionDirectory();
  return simulates(log) || abortSessions(directory, executionId ? [executionId] : 'all', profile, log);
}

/** Completes the interrupted publishes of the sets at some locations. */
export async function runFinalizeSets(
  locations: readonly string[],
  options: object,
  profile: string | undefined,
  log: Log,
): Promise<boolean> {
  const warn = (message: string): void => log.warn({}, message);
  const resources = profile === undefined ? undefined : (await loadProfile(profile, warn)).resources;
  for (const location of locations) {
    const endpoint = resolveLocation(location, { resources });
    if (endpoint.kind !== 'file') throw new WindlassError('USAGE', `${endpoint.label} is not a set of files`);
    const own = targetOptionsOf(endpoint, { ...endpoint.out, ...options });
    if (simulates(log)) continue;
    const completed = await finalizeSet(endpoint, own, { signal: new AbortController().signal, warn });
    log.info(
      {},
      `${completed > 0 ? 'completed the' : 'there is no'} interrupted publish in ${endpoint.label}`,
    );
  }
  return true;
}

function simulates(log: Log): boolean {
  if (isSimulation()) log.info({}, 'dry run: nothing was changed');
  return isSimulation();
}
