import { posix } from 'node:path';
import type { Entry, ListOptions } from '../../../lib/core/contracts/file-store.js';
import { inParallel } from '../../shared/in-parallel.js';
import { listLevels } from '../../shared/list-levels.js';
import { failedWith } from './errors.js';
import { absolute } from './names.js';
import { isFolder, type Namespace, versionOf } from './namespace.js';
import { replace } from './replace.js';

export function list(
  namespace: Namespace,
  root: string,
  reach: ListOptions,
  outer: AbortSignal,
): Promise<Entry[]> {
  return listLevels(reach, outer, async (prefix, signal) => {
    const folder = absolute(root, prefix);
    const children = await namespace.client.withUserError('list', folder, namespace.children(folder, signal));
    return children.map((status) => ({
      name: prefix + status.pathSuffix,
      isFolder: isFolder(status),
      size: status.length,
      version: versionOf(status),
    }));
  });
}

export async function moveEach(
  namespace: Namespace,
  { from, to }: { readonly from: string; readonly to: string },
  names: readonly string[],
  outer: AbortSignal,
): Promise<void> {
  const { client } = namespace;
  const folders = new Set(names.map((name) => posix.dirname(absolute(to, name))));
  await inParallel(folders, outer, (folder, signal) =>
    client.withUserError('write', folder, namespace.makeFolder(folder, signal)),
  );
  await inParallel(names, outer, (name, signal) => {
    const target = absolute(to, name);
    return client.withUserError('write', target, move(namespace, absolute(from, name), target, signal));
  });
}

export function removeEach(
  namespace: Namespace,
  paths: readonly string[],
  outer: AbortSignal,
): Promise<void> {
  return inParallel(paths, outer, (path, signal) =>
    namespace.client.withUserError('remove', path, namespace.remove(path, signal)),
  );
}

/** Among thousands of renames one may well go unanswered, so it is sent again unless the file has arrived. */
export async function move(
  namespace: Namespace,
  from: string,
  to: string,
  signal: AbortSignal,
): Promise<void> {
  try {
    await replace(namespace, from, to, signal);
  } catch (error) {
    if (!failedWith('lost', error)) throw error;
    if (await namespace.status(from, signal)) await replace(namespace, from, to, signal);
    else if (!(await namespace.status(to, signal))) throw error;
  }
}
