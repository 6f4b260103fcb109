import { type FileHandle, lstat, open, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Access, NewFile, StoreContext } from '../../../lib/core/contracts/file-store.js';
import { codeOf } from '../../../lib/core/errors.js';
import { fileError } from './errors.js';
import { inheritAccess, makeFolders, syncFolder } from './file-system.js';

/** Files that sync while later ones are written. */
const MAX_SYNCING = 16;

export async function writeEach(
  folder: string,
  files: AsyncIterable<NewFile>,
  { signal }: StoreContext,
  { isPrivate }: Access = {},
): Promise<void> {
  const folders = new Set<string>();
  const syncing: Promise<void>[] = [];
  try {
    for await (const { name, chunks } of files) {
      const path = join(folder, name);
      const handle = await writing(path, async () => {
        if (isPrivate) await makeFolder(folder, folders, 0o700);
        await makeFolder(dirname(path), folders);
        return open(path, 'wx');
      });
      const written = writing(path, () => writeFile(handle, chunks, { signal }));
      const synced = writing(path, () => syncAndClose(handle, written));
      synced.catch(() => {});
      syncing.push(synced);
      await written;
      if (syncing.length > MAX_SYNCING) await syncing.shift();
    }
    await Promise.all(syncing);
  } finally {
    await Promise.allSettled(syncing);
  }
  for (const each of folders) await syncFolder(each);
}

export async function moveEach(from: string, to: string, names: readonly string[]): Promise<void> {
  const folders = new Set<string>();
  for (const name of names) {
    const path = join(to, name);
    await writing(path, async () => {
      await makeFolder(dirname(path), folders);
      const old = await lstat(path).catch(() => undefined);
      if (old?.isFile()) await inheritAccess(join(from, name), old);
      await rename(join(from, name), path);
    });
  }
  for (const each of folders) await syncFolder(each);
}

export async function removeEach(paths: readonly string[]): Promise<void> {
  for (const path of paths) {
    await rm(path, { recursive: true, force: true }).catch((error: unknown) =>
      codeOf(error) === 'ENOTDIR' ? undefined : Promise.reject(fileError('remove', path, error)),
    );
  }
}

async function syncAndClose(handle: FileHandle, written: Promise<void>): Promise<void> {
  try {
    await written;
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** Notes in `changed` the folder, and each above it that gains a name. */
async function makeFolder(path: string, changed: Set<string>, mode?: number): Promise<void> {
  if (changed.has(path)) return;
  for (const made of await makeFolders(path, mode)) changed.add(made).add(dirname(made));
  changed.add(path);
}

function writing<Result>(path: string, work: () => Promise<Result>): Promise<Result> {
  return work().catch((error: unknown) => Promise.reject(fileError('write', path, error)));
}
