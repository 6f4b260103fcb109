import { posix } from 'node:path';
import type { Entry, StoreContext } from '../../../core/contracts/file-store.js';
import { isTransient, ServerError } from '../../../core/contracts/server-error.js';
import { isAbandoned, isStagingName, ownerOf, startOf } from '../../../core/contracts/temporary-names.js';
import { messageOf, WindlassError } from '../../../core/errors.js';
import { namesOf } from '../../../core/names.js';
import { absoluteOf } from './above-base.js';
import { type Base, applyCommit, readMark, STAGED_FILES } from './commit-mark.js';
import type { InputPattern } from './input-pattern.js';
import { below } from './set-path.js';

/** The staging folders that this process is filling or publishing. */
export const inUse = new Set<string>();

/**
 * Completes each publish that was interrupted in a folder, oldest first, and removes what killed runs had staged.
 * `isInUse` tells which staging folders to leave to their owners. It returns the number completed.
 */
export async function recover(
  folder: Base,
  entries: readonly Entry[],
  isInUse: (name: string) => boolean,
  context: StoreContext,
): Promise<number> {
  const { store, base } = folder;
  const names = namesOf(entries).filter((name) => isStagingName(name) && !isInUse(name));
  let completed = 0;
  for (const name of names.toSorted((a, b) => startOf(a) - startOf(b))) {
    const staging = below(base, name);
    const mark = await readMark(folder, staging, context);
    if (mark) {
      const left = await store.list(below(staging, STAGED_FILES), { depth: Infinity }, context);
      const staged = new Set(left.map((entry) => !entry.isFolder && entry.name));
      await applyCommit(
        folder,
        staging,
        mark,
        mark.files.filter((file) => staged.has(file)),
        context,
      );
      completed++;
    }
    if (mark) await store.removeEach([staging], context);
    else if (isAbandoned(name))
      // Another user's staged files cannot be removed, but they do no harm, so only warn.
      await store.removeEach([staging], context).catch((error: unknown) => context.warn(messageOf(error)));
  }
  return completed;
}

/** A run that is still alive will finish by itself, so a retry may succeed. */
class PublishInProgress extends ServerError {
  override readonly code = 'UNSAFE';
}

/**
 * The error for a reader that would see some old files and some new ones. `stagings` are the absolute paths of the
 * staging folders in and above its base path.
 */
export async function partialPublishError(
  folder: Base,
  stagings: readonly string[],
  wanted: InputPattern,
  context: StoreContext,
): Promise<WindlassError | undefined> {
  const base = absoluteOf(folder.root, folder.base);
  const isWanted = (path: string): boolean => {
    const name = posix.relative(base, path);
    const isBaseOrAbove = /^(?:\.\.(?:\/|$))*$/.test(name);
    return isBaseOrAbove || (!name.startsWith('../') && (wanted.matches(name) || wanted.enters(name)));
  };
  for (const staging of stagings) {
    const parent = posix.dirname(staging);
    const isAbove = posix.relative(base, parent).split('/')[0] === '..';
    const mark = await readMark(folder, staging, context).catch((error: unknown) =>
      isAbove && !isTransient(error) ? undefined : Promise.reject(error),
    );
    if (![...(mark?.files ?? []), ...(mark?.remove ?? [])].some((each) => isWanted(below(parent, each))))
      continue;
    const location = folder.root + parent;
    const reason = `are being replaced; if no run is active there, finalize --set ${location} completes that`;
    const name = posix.basename(staging);
    return inUse.has(name) || ['running', 'elsewhere'].includes(ownerOf(name))
      ? new PublishInProgress('busy', 'cannot read yet', `the files in ${location} ${reason}`)
      : new WindlassError('UNSAFE', `the files in ${location} ${reason}`);
  }
  return undefined;
}
