import { posix } from 'node:path';
import type { Entry, FolderStore, ListedFile, StoreContext } from '../../core/contracts/file-store.js';
import { isWorkName } from '../../core/contracts/temporary-names.js';
import { WindlassError } from '../../core/errors.js';
import type { Branch } from './glob.js';

export interface Glob {
  readonly label: string;
  /** Their folders are paths in the store. */
  readonly branches: readonly Branch[];
}

interface Selection {
  readonly globs: readonly Glob[];
  readonly root: string;
  /** WindGate skips a matching folder over SSH, and otherwise fails on it. */
  readonly skipsFolders: boolean;
}

/** The files of each glob in turn, sorted by name. As in WindGate, a file that two globs match is read twice. */
export async function selectFiles(
  { globs, root, skipsFolders }: Selection,
  store: FolderStore,
  context: StoreContext,
): Promise<ListedFile[]> {
  const listings = new Map<string, Entry[]>();
  const all = globs.flatMap(({ branches }) => branches);
  for (const folder of new Set(all.map((branch) => branch.folder))) {
    const own = all.filter((branch) => branch.folder === folder);
    const depth = Math.max(1, ...own.map(({ names }) => names.length));
    const enters = (name: string): boolean => own.some((branch) => leadsInto(branch, name.split('/')));
    listings.set(folder, await store.list(folder, { depth, enters, followsLinks: true }, context));
  }

  return globs.flatMap(({ label, branches }) => {
    const files = new Map<string, ListedFile>();
    for (const branch of branches) {
      for (const { name, isFolder, size, version } of listings.get(branch.folder)!) {
        const names = name.split('/');
        if (names.length !== branch.names.length || !leadsInto(branch, names)) continue;
        const path = posix.join(branch.folder, name);
        if (!isFolder) files.set(path, { path, size, version });
        else if (skipsFolders) context.warn(`${root}${path} is a folder, and is skipped`);
        else throw new WindlassError('IO', `cannot read ${root}${path}: it is a folder`);
      }
    }
    if (files.size === 0) context.warn(`no file matches ${label}`);
    return [...files.keys()].toSorted().map((path) => files.get(path)!);
  });
}

function leadsInto(branch: Branch, names: readonly string[]): boolean {
  return names.every((name, at) => branch.names[at]?.test(name) && !isHidden(name));
}

/** Skips checksum files, as Hadoop does, and Windlass's own temporary files. */
function isHidden(name: string): boolean {
  return /^\..+\.crc$/s.test(name) || isWorkName(name.replace(/\._COPYING_$/, ''));
}
