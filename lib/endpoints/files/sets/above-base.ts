import { posix } from 'node:path';
import type { StoreContext } from '../../../core/contracts/file-store.js';
import { isTransient } from '../../../core/contracts/server-error.js';
import { tableFolderOf } from '../partitions.js';
import type { Base } from './commit-mark.js';
import { below } from './set-path.js';

/**
 * The paths that start with one of the prefixes in the folders above a base path. Where listing a folder is costly,
 * only the partitions that the base lies in and their table's folder are looked at.
 */
export async function pathsAbove(
  { store, root, base }: Base,
  prefixes: readonly string[],
  context: StoreContext,
): Promise<string[]> {
  const own = absoluteOf(root, base);
  const top = store.namesStartingWith ? '/' : tableFolderOf(own);
  const folders: string[] = [];
  for (let folder = own; folder !== top && folder !== posix.dirname(folder);)
    folders.push((folder = posix.dirname(folder)));

  async function namesIn(folder: string): Promise<string[]> {
    if (store.namesStartingWith)
      return (
        await Promise.all(prefixes.map((prefix) => store.namesStartingWith!(folder, prefix, context)))
      ).flat();
    const entries = await store.list(folder, { depth: 1 }, context);
    return entries
      .map(({ name }) => name)
      .filter((name) => prefixes.some((prefix) => name.startsWith(prefix)));
  }

  const found = folders.map(async (folder) => {
    // A reader may lack permission to list the folders above its own, so that is not an error.
    const names = await namesIn(folder).catch((error: unknown) =>
      context.signal.aborted || isTransient(error) ? Promise.reject(error) : [],
    );
    return names.map((name) => below(folder, name));
  });
  return (await Promise.all(found)).flat();
}

/** A local path may be relative to the working folder. */
export function absoluteOf(root: string, path: string): string {
  return root === '' ? posix.resolve(path) : posix.normalize(path);
}
