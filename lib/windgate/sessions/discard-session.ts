import { readlink, realpath } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { removeLocalLeftovers } from '../../endpoints/drivers.js';
import { codeOf } from '../../core/errors.js';
import type { SessionFile } from './session-file.js';
import { isRemote, readNote, removeNote } from './session-note.js';

/** Removes a session, and what its killed runs left. The marker goes last, so a failure can be tried again. */
export async function discardSession(path: string, file: SessionFile): Promise<void> {
  for (const target of (await readNote(path))?.targets ?? [])
    if (!isRemote(target)) await clearTarget(target);
  await removeNote(path);
  await file.remove();
}

async function clearTarget(path: string): Promise<void> {
  // The temporary file is beside the link's target, even if that target does not exist yet.
  const real = await realpath(path).catch(async () =>
    resolve(dirname(path), await readlink(path).catch(() => path)),
  );
  try {
    await removeLocalLeftovers(real);
  } catch (error) {
    // Nothing can have been written in a folder that is missing or inaccessible.
    if (!['ENOENT', 'ENOTDIR', 'ENAMETOOLONG', 'ELOOP', 'EACCES'].includes(codeOf(error) ?? '')) throw error;
  }
}
