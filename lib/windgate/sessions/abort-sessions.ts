import { mkdir } from 'node:fs/promises';
import { basename } from 'node:path';
import { removeLeftovers } from '../../endpoints/files/finalize-files.js';
import type { Scope } from '../../endpoints/endpoint.js';
import { resolveLocation } from '../../endpoints/resolve-location.js';
import type { Log } from '../../jobs/log/log.js';
import { codeOf, messageOf, quoted, WindlassError } from '../../core/errors.js';
import { discardSession } from './discard-session.js';
import { sessionPath, sessionPaths } from './session-directory.js';
import { SessionFile } from './session-file.js';
import { isRemote, readNote } from './session-note.js';

/** Removes the sessions of some executions, or of all. It continues after a failure, and returns whether all were removed. */
export async function abortSessions(
  directory: string,
  which: readonly string[] | 'all',
  scope: Scope,
  log: Log,
): Promise<boolean> {
  await mkdir(directory, { recursive: true });
  const paths =
    which === 'all' ? await sessionPaths(directory) : which.map((id) => sessionPath(directory, id));
  let allGone = true;
  for (const path of paths) {
    const session = `session ${quoted((await readNote(path))?.executionId ?? basename(path))}`;
    try {
      const existed = await abortSession(path, which !== 'all', (location) =>
        clearRemote(location, scope, log),
      );
      log.info({}, existed ? `removed the ${session}` : `there is no ${session}`);
    } catch (error) {
      log.error({ code: codeOf(error) }, `cannot remove the ${session}: ${messageOf(error)}`);
      allGone = false;
    }
  }
  return allGone;
}

async function abortSession(
  path: string,
  isNamed: boolean,
  clear: (location: string) => Promise<void>,
): Promise<boolean> {
  const file = await SessionFile.lock(path);
  if (!file) throw new WindlassError('SESSION', 'it is running');
  try {
    const contents = await file.contents();
    // If session.directory is set wrongly, this must not delete unrelated files.
    if (contents === 'foreign' && !isNamed)
      throw new WindlassError(
        'SESSION',
        `${path} is too large to be a session file; name it to remove it anyway`,
      );
    for (const target of (await readNote(path))?.targets ?? []) if (isRemote(target)) await clear(target);
    await discardSession(path, file);
    return contents !== 'none';
  } finally {
    await file.unlock();
  }
}

/** Only warns on failure, so that a cluster that is down does not keep a session alive. The next run cleans up too. */
async function clearRemote(location: string, scope: Scope, log: Log): Promise<void> {
  const warn = (message: string): void => log.warn({}, message);
  try {
    const endpoint = resolveLocation(location, scope);
    if (endpoint.kind === 'file')
      await removeLeftovers(endpoint, { ...endpoint.out }, { signal: new AbortController().signal, warn });
  } catch (error) {
    warn(`temporary files may be left beside ${location}: ${messageOf(error)}`);
  }
}
