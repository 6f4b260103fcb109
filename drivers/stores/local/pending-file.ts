import { lstatSync, readlinkSync, realpathSync, type Stats } from 'node:fs';
import { type FileHandle, open, rename, rm } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { Access, PendingFile } from '../../../lib/core/contracts/file-store.js';
import { temporaryPathFor } from '../../../lib/core/contracts/temporary-names.js';
import { fileError } from './errors.js';
import { inheritAccess, makeFolders, removeLeftovers, syncFolder } from './file-system.js';

/** Syncing as the file grows leaves little for the last sync to wait for. */
const SYNC_EVERY_BYTES = 8 * 1024 * 1024;

/** Each holds a descriptor and one of Node's four threads for files. */
const MOST_FLUSHES = 2;

/** The last syncs of files, which run while the next files are written. They never fail. */
const flushes = new Set<Promise<unknown>>();

/** A file written under a temporary name beside the one that it replaces. */
export class LocalPendingFile implements PendingFile {
  readonly atomic = true;
  private readonly mode: number | undefined;
  private names: { temporary: string; final: string } | undefined;
  private handle: FileHandle | undefined;
  private flushed: Promise<void> | undefined;
  private unsyncedFolder: string | undefined;

  constructor(
    private readonly path: string,
    private readonly old: Stats | undefined,
    { isPrivate }: Access,
  ) {
    this.mode = old?.mode ?? (isPrivate ? 0o600 : undefined);
  }

  async write(chunks: AsyncIterable<Buffer>): Promise<void> {
    try {
      const handle = (this.handle = await this.open());
      let writing: Promise<void> | undefined;
      let syncing: Promise<void> | undefined;
      let unsynced = 0;
      for await (const chunk of chunks) {
        await writing;
        writing = inBackground(handle.writeFile(chunk));
        if ((unsynced += chunk.length) >= SYNC_EVERY_BYTES) {
          unsynced = 0;
          syncing = inBackground(Promise.resolve(syncing).then(() => handle.datasync()));
        }
      }
      await Promise.all([writing, syncing]);
      while (flushes.size >= MOST_FLUSHES) await Promise.race(flushes);
      this.flushed = this.syncAndClose(handle);
      const ended: Promise<unknown> = this.flushed.catch(() => {}).then(() => flushes.delete(ended));
      flushes.add(ended);
    } catch (error) {
      throw fileError('write', this.path, error);
    }
  }

  async flush(): Promise<void> {
    await this.flushed;
  }

  async publish({ syncsOnDiscard } = { syncsOnDiscard: false }): Promise<void> {
    await this.flush();
    const { temporary, final } = this.names!;
    await rename(temporary, final).catch((error: unknown) =>
      Promise.reject(fileError('write', this.path, error)),
    );
    this.names = undefined;
    if (syncsOnDiscard) this.unsyncedFolder = dirname(final);
    else await syncFolder(dirname(final));
  }

  async discard(): Promise<void> {
    if (this.unsyncedFolder !== undefined) await syncFolder(this.unsyncedFolder);
    await this.handle?.close().catch(() => {});
    if (this.names) await rm(this.names.temporary, { force: true }).catch(() => {});
  }

  private async syncAndClose(handle: FileHandle): Promise<void> {
    try {
      await handle.sync();
      await handle.close();
      this.handle = undefined;
    } catch (error) {
      throw fileError('write', this.path, error);
    }
  }

  private async open(): Promise<FileHandle> {
    const { path, old } = this;
    const final = old ? realpathSync.native(path) : newFileAt(path);
    await makeFolders(dirname(final));
    await removeLeftovers(final).catch(() => {});
    this.names = { temporary: temporaryPathFor(final), final };
    const handle = await open(this.names.temporary, 'wx', this.mode);
    if (old) await inheritAccess(this.names.temporary, old);
    return handle;
  }
}

/** A link may lead to a file that is not there yet. */
function newFileAt(path: string): string {
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? resolve(dirname(path), readlinkSync(path)) : resolve(path);
}

/** Prevents an unhandled rejection. The error is thrown when the promise is awaited later. */
function inBackground(work: Promise<void>): Promise<void> {
  work.catch(() => {});
  return work;
}
