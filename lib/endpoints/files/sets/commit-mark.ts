import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import * as v from 'valibot';
import type { FolderStore, StoreContext } from '../../../core/contracts/file-store.js';
import { codeOf, WindlassError } from '../../../core/errors.js';
import { below } from './set-path.js';

// A staging folder holds the new files under `files`. Writing the commit mark beside them is the commit point: from
// then on they must be published, if necessary by a later run.

const VERSION = 1;

export const STAGED_FILES = 'files';
export const MARK_NAME = 'commit.json';

/** The folder of a set. */
export interface Base {
  readonly store: FolderStore;
  /** The prefix of paths in messages, such as `s3://bucket`. Empty for local files. */
  readonly root: string;
  readonly base: string;
}

const NAMES = v.array(
  v.pipe(
    v.string(),
    v.check((name) => name.split('/').every((level) => !/^\.{0,2}$/.test(level))),
  ),
);

const MARK = v.object({ version: v.literal(VERSION), files: NAMES, remove: NAMES });

/** The new files and the old ones to remove, as paths relative to the base. */
export type CommitMark = Omit<v.InferOutput<typeof MARK>, 'version'>;

export function writeMark(
  { store }: Base,
  staging: string,
  mark: CommitMark,
  context: StoreContext,
): Promise<void> {
  const chunks = Readable.from([Buffer.from(`${JSON.stringify({ version: VERSION, ...mark })}\n`)]);
  return store.writeEach(staging, Readable.from([{ name: MARK_NAME, chunks }]), context);
}

/** Returns undefined if the mark is missing or was only partly written. */
export async function readMark(
  { store, root }: Base,
  staging: string,
  context: StoreContext,
): Promise<CommitMark | undefined> {
  const path = below(staging, MARK_NAME);
  let json: unknown;
  try {
    const file = await store.open(path, context);
    json = JSON.parse(await text(file.chunks).finally(() => file.close()));
  } catch (error) {
    if (error instanceof SyntaxError || codeOf(error) === 'NOT_FOUND') return undefined;
    throw error;
  }
  if (v.is(MARK, json)) return json;
  throw new WindlassError('IO', `${root}${path} is damaged, or was written by a later version of Windlass`);
}

/** Removes the obsolete files, then moves the new ones into place. `staged` are the files not yet moved. */
export async function applyCommit(
  { store, base }: Base,
  staging: string,
  { files, remove }: CommitMark,
  staged: readonly string[],
  context: StoreContext,
): Promise<void> {
  // If any file has moved, the removals are already done. Repeating them could delete a new file at the same path.
  if (staged.length === files.length && remove.length > 0)
    await store.removeEach(
      remove.map((name) => below(base, name)),
      context,
    );
  if (staged.length > 0) await store.moveEach(below(staging, STAGED_FILES), base, staged, context);
}
