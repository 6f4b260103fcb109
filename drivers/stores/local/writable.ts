import { access, constants, mkdir, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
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
