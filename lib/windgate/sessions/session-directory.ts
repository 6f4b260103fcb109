import { createHash } from 'node:crypto';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf } from '../../core/errors.js';
import { sessionOfNote } from './session-note.js';

/** This leaves room for the name of the note. */
const LONGEST_NAME_BYTES = 240;

/** An id is its file's name, as in WindGate, unless that would be a path, a hidden file or too long. */
export function sessionPath(directory: string, executionId: string): string {
  const isOrdinary =
    /^(?!\.)[^/\\\p{Cc}]+$/u.test(executionId) && Buffer.byteLength(executionId) <= LONGEST_NAME_BYTES;
  return join(
    directory,
    isOrdinary ? executionId : `sha256-${createHash('sha256').update(executionId).digest('hex')}`,
  );
}

/** Lists the sessions, including those whose session file is gone but whose note remains. */
export async function sessionPaths(directory: string): Promise<string[]> {
  const entries = await readdir(directory, { withFileTypes: true }).catch((error: unknown) =>
    codeOf(error) === 'ENOENT' ? [] : Promise.reject(error),
  );
  const names = entries
    .filter((entry) => entry.isFile())
    .flatMap(({ name }) => (name.startsWith('.') ? (sessionOfNote(name) ?? []) : name));
  return [...new Set(names)].toSorted().map((name) => join(directory, name));
}
