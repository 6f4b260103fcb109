import { constants } from 'node:fs';
import { type FileHandle, lstat, open, rm } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { tryLock } from 'fs-native-extensions';

const VALID = 'VALID     \n';
const DISPOSED = 'DISPOSED  \n';

/** A session file has 11 bytes. A file larger than this is assumed to be something else. */
const MOST_BYTES = 64;

/** Listing sessions holds each lock briefly, so a start retries before it fails. */
const LOCK_TRIES = 5;
const LOCK_PAUSE_MS = 40;

export type Contents = 'none' | 'open' | 'damaged' | 'foreign';

/** WindGate's marker of a session, held under the lock that WindGate takes on it. */
export class SessionFile {
  private constructor(
    private readonly path: string,
    private readonly handle: FileHandle,
  ) {}

  /** Opens and locks the file, creating it if necessary. Returns undefined if another process holds the lock. */
  static async lock(path: string): Promise<SessionFile | undefined> {
    for (let tries = 0; tries < LOCK_TRIES; tries++) {
      const handle = await open(path, constants.O_RDWR | constants.O_CREAT | constants.O_NOFOLLOW);
      // The last holder may have deleted the file after it was opened here.
      if (tryLock(handle.fd) && (await isAt(path, handle))) return new SessionFile(path, handle);
      await handle.close();
      await setTimeout(LOCK_PAUSE_MS);
    }
    return undefined;
  }

  /** Reads a session's state. It needs no write permission. */
  static async inspect(path: string): Promise<{ state: Contents | 'running'; since: Date }> {
    const handle = await open(path);
    try {
      const since = (await handle.stat()).mtime;
      return { since, state: tryLock(handle.fd, { shared: true }) ? await contentsOf(handle) : 'running' };
    } finally {
      await handle.close();
    }
  }

  contents(): Promise<Contents> {
    return contentsOf(this.handle);
  }

  async markOpen(): Promise<void> {
    await this.handle.write(VALID, 0);
    await this.handle.sync();
  }

  async remove(): Promise<void> {
    await rm(this.path, { force: true });
    // A WindGate process that has already opened the file will still get its lock, and must not find a valid session.
    await this.handle.write(DISPOSED, 0).catch(() => {});
  }

  unlock(): Promise<void> {
    return this.handle.close();
  }
}

async function contentsOf(handle: FileHandle): Promise<Contents> {
  const { buffer, bytesRead } = await handle.read(Buffer.alloc(MOST_BYTES + 1), { position: 0 });
  if (bytesRead === 0) return 'none';
  if (bytesRead > MOST_BYTES) return 'foreign';
  return buffer.toString('latin1', 0, bytesRead).trimEnd() === VALID.trimEnd() ? 'open' : 'damaged';
}

async function isAt(path: string, handle: FileHandle): Promise<boolean> {
  const [named, held] = await Promise.all([
    lstat(path, { bigint: true }).catch(() => undefined),
    handle.stat({ bigint: true }),
  ]);
  return named?.ino === held.ino;
}
