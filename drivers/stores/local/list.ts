import type { Stats } from 'node:fs';
import { lstat, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Entry, ListOptions, StoreContext } from '../../../lib/core/contracts/file-store.js';
import { codeOf } from '../../../lib/core/errors.js';
import { fileError } from './errors.js';

export async function list(folder: string, reach: ListOptions, { signal }: StoreContext): Promise<Entry[]> {
  const entries: Entry[] = [];

  /** `ancestors` are the folders on the way, to which a link may lead back. */
  async function visit(parent: string, ancestors: readonly string[]): Promise<void> {
    signal.throwIfAborted();
    for (const child of (await unlessGone(join(folder, parent), (path) => readdir(path))) ?? []) {
      const name = parent + child;
      const path = join(folder, name);
      // A link that leads nowhere is listed, so that reading it fails.
      const stats =
        (reach.followsLinks && (await stat(path).catch(() => undefined))) || (await statsOf(path, child));
      if (!stats) continue;
      const isFolder = stats.isDirectory();
      entries.push({ name, isFolder, size: stats.size, version: versionOf(stats) });
      const enters = isFolder && ancestors.length < reach.depth && (reach.enters?.(name) ?? true);
      if (enters && !ancestors.includes(identityOf(stats)))
        await visit(`${name}/`, [...ancestors, identityOf(stats)]);
    }
  }

  const top = await unlessGone(folder, (path) => stat(path));
  if (top) await visit('', [identityOf(top)]);
  return entries;
}

export async function namesStartingWith(folder: string, prefix: string): Promise<string[]> {
  return ((await unlessGone(folder, (path) => readdir(path))) ?? []).filter((name) =>
    name.startsWith(prefix),
  );
}

/** A pipe's time changes with all that passes through it. */
export function versionOf(stats: Pick<Stats, 'ino' | 'mtimeMs' | 'isFIFO'>): string {
  return stats.isFIFO() ? '' : `${stats.ino}-${stats.mtimeMs}`;
}

async function statsOf(
  path: string,
  name: string,
): Promise<Pick<Stats, 'size' | 'ino' | 'dev' | 'mtimeMs' | 'isDirectory' | 'isFIFO'> | undefined> {
  const stats = await unlessGone(path, (same) => lstat(same));
  // A name that is not UTF-8 cannot be looked up again. It is listed too, rather than passed over.
  return stats ?? (name.includes('\uFFFD') ? UNKNOWN : undefined);
}

const UNKNOWN = {
  size: 0,
  ino: 0,
  dev: 0,
  mtimeMs: 0,
  isDirectory: (): boolean => false,
  isFIFO: (): boolean => false,
};

function identityOf({ dev, ino }: Pick<Stats, 'dev' | 'ino'>): string {
  return `${dev}:${ino}`;
}

function unlessGone<Result>(
  path: string,
  look: (path: string) => Promise<Result>,
): Promise<Result | undefined> {
  return look(path).catch((error: unknown) =>
    ['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '')
      ? undefined
      : Promise.reject(fileError('read', path, error)),
  );
}
