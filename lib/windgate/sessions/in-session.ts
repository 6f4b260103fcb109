import type { JobResult } from '../../jobs/job.js';
import { quoted, WindlassError } from '../../core/errors.js';
import { discardSession } from './discard-session.js';
import { sessionPath } from './session-directory.js';
import { type Contents, SessionFile } from './session-file.js';
import { type Note, readNote, writeNote } from './session-note.js';

export const SESSION_KINDS = {
  begin: { creates: true, completes: false },
  continue: { creates: false, completes: false },
  end: { creates: false, completes: true },
  oneshot: { creates: true, completes: true },
};

export type SessionKind = keyof typeof SESSION_KINDS;

const DAMAGED = 'has a damaged session file; finalize removes it';

const REFUSALS: Record<Contents, string> = {
  none: 'has no session; begin makes one',
  open: 'has been started already; finalize it to start it again',
  damaged: DAMAGED,
  foreign: DAMAGED,
};

/**
 * Runs a job under its session's lock. A run that created the session and then failed removes it, so that the run can
 * be repeated. After an ambiguous commit, the session stays.
 */
export async function inSession(
  directory: string,
  kind: SessionKind,
  note: Note,
  run: () => Promise<JobResult>,
): Promise<JobResult> {
  const { creates, completes } = SESSION_KINDS[kind];
  const refusal = (problem: string): WindlassError =>
    new WindlassError('SESSION', `the execution ${quoted(note.executionId)} ${problem}`);
  const path = sessionPath(directory, note.executionId);
  const file = await SessionFile.lock(path);
  if (!file) throw refusal('is running in another process');
  try {
    const contents = await file.contents();
    if (contents !== (creates ? 'none' : 'open')) {
      if (contents === 'none') await file.remove();
      throw refusal(REFUSALS[contents]);
    }
    const earlier = (await readNote(path))?.targets ?? [];
    await writeNote(path, { ...note, targets: [...new Set([...earlier, ...note.targets])] });
    if (creates) await file.markOpen();
    const result = await run();
    if (result.outcome === 'committed' ? completes : result.outcome === 'failed' && creates)
      await discardSession(path, file);
    return result;
  } finally {
    await file.unlock();
  }
}
