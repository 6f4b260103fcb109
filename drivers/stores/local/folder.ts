import { readlink, realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { FolderStore } from '../../../lib/core/contracts/file-store.js';
import { codeOf, WindlassError } from '../../../lib/core/errors.js';
import { fileError } from './errors.js';
import { namesStartingWith } from './list.js';
import { localStore } from './store.js';

/** The local files below a folder. No path leaves it, by `..` or by a link. */
export function folderStore(basePath: string): FolderStore {
  async function confine(action: 'read' | 'write', path: string): Promise<void> {
    const [base, real] = await Promise.all([realPathOf(resolve(basePath)), realPathOf(path)]).catch(
      (error: unknown) => Promise.reject(fileError(action, path, error)),
    );
    const way = relative(base, real);
    if (way.split(sep)[0] === '..' || isAbsolute(way)) {
      throw new WindlassError('USAGE', `${path} is not inside the resource's base path, ${basePath}`);
    }
  }

  return {
    open: (path, context) => confine('read', path).then(() => localStore.open(path, context)),
    create: (path, context, access) =>
      confine('write', path).then(() => localStore.create(path, context, access)),
    namesStartingWith: (folder, prefix) =>
      confine('read', folder).then(() => namesStartingWith(folder, prefix)),
    async list(folder, reach, context) {
      await confine('read', folder);
      return localStore.list(folder, reach, context);
    },
    async writeEach(folder, files, context, access) {
      await confine('write', folder);
      await localStore.writeEach(folder, files, context, access);
    },
    async moveEach(from, to, names, context) {
      for (const folder of new Set([from, ...names.map((name) => dirname(join(to, name)))]))
        await confine('write', folder);
      await localStore.moveEach(from, to, names, context);
    },
    async removeEach(paths, context) {
      for (const folder of new Set(paths.map((path) => dirname(path)))) await confine('write', folder);
      await localStore.removeEach(paths, context);
    },
  };
}

/** Where a path leads, even if nothing is there yet. */
async function realPathOf(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
    const folder = await realPathOf(dirname(path));
    const link = await readlink(path).catch(() => undefined);
    return link === undefined ? join(folder, basename(path)) : realPathOf(resolve(folder, link));
  }
}
