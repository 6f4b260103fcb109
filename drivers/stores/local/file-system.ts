import { accessSync, constants, type Stats, statSync } from 'node:fs';
import { chmod, chown, mkdir, open, readdir, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isAbandoned, leftoverTest } from '../../../lib/core/contracts/temporary-names.js';
import { codeOf } from '../../../lib/core/errors.js';

// Looking a name up is synchronous here and in the store: a trip to the thread pool takes far longer than the call.

/** What systems answer when asked to make a folder that is there already. */
const MAY_EXIST = new Set(['EEXIST', 'EISDIR', 'EROFS', 'EACCES', 'EPERM']);

const LARGE_FOLDER_NAMES = 100;
const LISTING_MS = 2000;

/** The abandoned temporary names in each large folder that was listed lately. */
const recentListings = new Map<string, string[]>();

/** By folder, a sync that has not begun yet, and so covers every change made so far. */
const comingSyncs = new Map<string, Promise<void>>();

/** Fails if the folder, or else its nearest parent, cannot be written. */
export function checkWritable(folder: string): void {
  try {
    accessSync(folder, constants.W_OK);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT' || dirname(folder) === folder) throw error;
    checkWritable(dirname(folder));
  }
}

export function statIfPresent(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/**
 * Makes a folder and its missing parents, and returns those that it made. Node's own `recursive` would report a
 * read-only or full disk as a missing file.
 */
export async function makeFolders(path: string, mode?: number): Promise<string[]> {
  const made: string[] = [];
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return made;
  const make = (): Promise<unknown> =>
    mkdir(path, mode).then(
      () => made.push(path),
      async (error: unknown) => {
        const mayExist = MAY_EXIST.has(codeOf(error) ?? '');
        if (!mayExist || !(await stat(path).catch(() => undefined))?.isDirectory()) throw error;
      },
    );
  await make().catch(async (error: unknown) => {
    if (codeOf(error) !== 'ENOENT' || dirname(path) === path) throw error;
    made.push(...(await makeFolders(dirname(path))));
    await make();
  });
  return made;
}

/** Gives a new file the owner and permissions of the one that it replaces. It never fails. */
export async function inheritAccess(path: string, { uid, gid, mode }: Stats): Promise<void> {
  const own = await stat(path).catch(() => undefined);
  if (own?.uid === uid && own.gid === gid && own.mode === mode) return;
  // Only root may give a file away, and some file systems have no modes.
  await chown(path, uid, gid)
    .catch(() => chown(path, -1, gid))
    .catch(() => {});
  await chmod(path, mode).catch(() => {});
}

/** Makes a folder's names last through a power cut. It never fails, as not every system can sync a folder. */
export function syncFolder(path: string): Promise<void> {
  async function sync(): Promise<void> {
    const folder = await open(path).catch(() => undefined);
    comingSyncs.delete(path);
    await folder?.sync().catch(() => {});
    await folder?.close();
  }
  if (!comingSyncs.has(path)) comingSyncs.set(path, sync());
  return comingSyncs.get(path)!;
}

/** Removes what killed runs left of this file. A run that is still alive keeps its own. */
export async function removeLeftovers(path: string): Promise<void> {
  for (const name of (await abandonedIn(dirname(path))).filter(leftoverTest(path)))
    await rm(join(dirname(path), name), { force: true });
}

/** A large folder is not listed again for each of many files. What is missed meanwhile is left for a later run. */
async function abandonedIn(folder: string): Promise<string[]> {
  const recent = recentListings.get(folder);
  if (recent) return recent;
  const names = await readdir(folder);
  const abandoned = names.filter(isAbandoned);
  if (names.length >= LARGE_FOLDER_NAMES) {
    recentListings.set(folder, abandoned);
    setTimeout(() => recentListings.delete(folder), LISTING_MS).unref();
  }
  return abandoned;
}
