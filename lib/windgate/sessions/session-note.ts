import { readFile, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import * as v from 'valibot';

// A note holds the details that WindGate's session file has no room for. It is a dot file beside it, which WindGate
// ignores.

const VERSION = 1;

const NOTE = v.object({
  version: v.literal(VERSION),
  executionId: v.string(),
  batchId: v.string(),
  flowId: v.string(),
  /** The files that the session's runs write: a local one by its absolute path, another as `@resource/path`. */
  targets: v.array(v.string()),
});

export type Note = Omit<v.InferOutput<typeof NOTE>, 'version'>;

export function isRemote(target: string): boolean {
  return target.startsWith('@');
}

function pathOfNote(sessionPath: string): string {
  return join(dirname(sessionPath), `.${basename(sessionPath)}.windlass`);
}

/** The name of the session file that a file is the note of. */
export function sessionOfNote(fileName: string): string | undefined {
  return /^\.([^.].*)\.windlass$/s.exec(fileName)?.[1];
}

/** A note that is missing, damaged or of another version counts as none. */
export async function readNote(sessionPath: string): Promise<Note | undefined> {
  try {
    return v.parse(NOTE, JSON.parse(await readFile(pathOfNote(sessionPath), 'utf8')));
  } catch {
    return undefined;
  }
}

export async function writeNote(sessionPath: string, note: Note): Promise<void> {
  await removeNote(sessionPath);
  await writeFile(pathOfNote(sessionPath), `${JSON.stringify({ version: VERSION, ...note })}\n`, {
    flag: 'wx',
    flush: true,
  });
}

export function removeNote(sessionPath: string): Promise<void> {
  return rm(pathOfNote(sessionPath), { force: true });
}
