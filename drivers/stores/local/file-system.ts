import type { Stats } from 'node:fs';
import { access, chmod, chown, constants, mkdir, open, readdir, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { leftoverTest } from '../../../lib/core/contracts/temporary-names.js';
import { codeOf } from '../../../lib/core/errors.js';

/** What systems answer when asked to make a folder that is there already. */
const MAY_EXIST = new Set(['EEXIST', 'EISDIR', 'EROFS', 'EACCES', 'EPERM']);

/** Fails if the folder, or else its nearest parent, cannot be written. */
export function checkWritable(folder: string): Promise<void> {
  return access(folder, constants.W_OK).catch((error: unknown) =>
    codeOf(error) === 'ENOENT' && dirname(folder) !== folder
      ? checkWritable(dirname(folder))
      : Promise.reject(error),
  );
}

/**
 * Makes a folder and its missing parents, and returns those that it made. Node's own `recursive` would report a
 * read-only or full disk as a missing file.
 */
export async function makeFolders(path: string, mode?: number): Promise<string[]> {
  const made: string[] = [];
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
  // Only root may give a file away, and some file systems have no modes.
  await chown(path, uid, gid)
    .catch(() => chown(path, -1, gid))
    .catch(() => {});
  await chmod(path, mode).catch(() => {});
}

/** Makes a folder's names last through a power cut. It never fails, as not every system can sync a folder. */
export async function syncFolder(path: string): Promise<void> {
  const folder = await open(path).catch(() => undefined);
  await folder?.sync().catch(() => {});
  await folder?.close();
}

/** Removes what killed runs left of this file. A run that is still alive keeps its own. */
export async function removeLeftovers(path: string): Promise<void> {
  for (const name of (await readdir(dirname(path))).filter(leftoverTest(path)))
    await rm(join(dirname(path), name), { force: true });
}
