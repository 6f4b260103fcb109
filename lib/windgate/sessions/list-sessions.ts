import { basename } from 'node:path';
import type { RunIds } from '../../jobs/log/create-log.js';
import { codeOf } from '../../core/errors.js';
import { sessionPaths } from './session-directory.js';
import { SessionFile } from './session-file.js';
import { readNote } from './session-note.js';

interface SessionSummary extends RunIds {
  readonly executionId: string;
  readonly state: 'running' | 'open' | 'damaged';
  readonly since: Date;
}

export async function listSessions(directory: string): Promise<SessionSummary[]> {
  const sessions: SessionSummary[] = [];
  for (const path of await sessionPaths(directory)) {
    const found = await SessionFile.inspect(path).catch((error: unknown) =>
      codeOf(error) === 'ENOENT' ? undefined : Promise.reject(error),
    );
    if (!found || found.state === 'none') continue;
    const { executionId = basename(path), batchId, flowId } = (await readNote(path)) ?? {};
    const state = found.state === 'foreign' ? 'damaged' : found.state;
    sessions.push({ executionId, state, since: found.since, batchId, flowId });
  }
  return sessions;
}
