import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf, WindlassError } from './errors.js';

/**
 * A temporary file for data that does not fit in memory. It is unlinked at once, so even a killed run leaves nothing
 * behind.
 */
export class SpillFile {
  size = 0;

  private constructor(private readonly handle: FileHandle) {}

  static async create(): Promise<SpillFile> {
    const path = join(tmpdir(), `windlass-${randomUUID()}`);
    const handle = await open(path, 'ax+', 0o600).catch(failed);
    await unlink(path).catch(failed);
    return new SpillFile(handle);
  }

  /** One call must end before the next begins. */
  async append(bytes: Uint8Array): Promise<void> {
    await this.handle.appendFile(bytes).catch(failed);
    this.size += bytes.length;
  }

  async read(start: number, end: number): Promise<Buffer> {
    const bytes = Buffer.allocUnsafe(end - start);
    const { bytesRead } = await this.handle.read(bytes, 0, bytes.length, start).catch(failed);
    if (bytesRead < bytes.length) failed(new Error('it was cut short'));
    return bytes;
  }

  /** It never fails. */
  close(): Promise<void> {
    return this.handle.close().catch(() => {});
  }
}

function failed(cause: unknown): never {
  const message = `cannot use a temporary file in ${tmpdir()} (set TMPDIR to change the folder): ${messageOf(cause)}`;
  throw new WindlassError('IO', message, { cause });
}
