import { posix } from 'node:path';
import type { Access, PendingFile } from '../../../lib/core/contracts/file-store.js';
import { leftoverTest, temporaryPathFor } from '../../../lib/core/contracts/temporary-names.js';
import { WindlassError } from '../../../lib/core/errors.js';
import { reservedByHdfs } from '../../shared/hdfs-names.js';
import { closingSignal } from '../../shared/watchdog.js';
import { failedWith, RequestError } from './errors.js';
import { absolute } from './names.js';
import { isFolder, type Namespace, type Status, versionOf } from './namespace.js';
import { replace } from './replace.js';
import { NEW_FILE_PERMISSION, safeFolder, upload } from './upload.js';

/** Fails now, while a job is still being checked, if the file cannot be written. */
export async function createFile(
  namespace: Namespace,
  path: string,
  signal: AbortSignal,
  { isPrivate }: Access,
): Promise<PendingFile> {
  const reserved = reservedByHdfs(path);
  if (reserved) throw new WindlassError('USAGE', `${namespace.client.labelOf(path)} ${reserved}`);
  const old = await namespace.status(path, signal);
  if (isFolder(old) || path.endsWith('/')) throw new RequestError('IO', 'it is a folder');
  for (let folder = absolute(path); folder !== '/';) {
    folder = posix.dirname(folder);
    const status = await namespace.status(folder, signal);
    if (status === undefined) continue;
    if (!isFolder(status)) throw new RequestError('IO', `${folder} is a file, not a folder`);
    await namespace.checkWritable(folder, signal);
    break;
  }
  const permission = old?.permission ?? (isPrivate ? '600' : NEW_FILE_PERMISSION);
  return new WebhdfsPendingFile(namespace, absolute(path), permission, signal);
}

/** A file written under a temporary name beside the one that it replaces. */
class WebhdfsPendingFile implements PendingFile {
  readonly atomic = true;
  private temporary: string | undefined;
  private written: Status | undefined;

  constructor(
    private readonly namespace: Namespace,
    private readonly path: string,
    private readonly permission: string,
    private readonly signal: AbortSignal,
  ) {}

  write(chunks: AsyncIterable<Buffer>): Promise<void> {
    return this.namespace.client.withUserError('write', this.path, this.upload(chunks));
  }

  async publish(): Promise<void> {
    const { namespace, path, signal } = this;
    const renaming = replace(namespace, this.temporary!, path, signal).catch(async (error: unknown) => {
      if (!failedWith('lost', error) || !(await this.wasRenamed(error))) throw error;
    });
    await namespace.client.withUserError('write', path, renaming);
    this.temporary = undefined;
  }

  async discard(): Promise<void> {
    if (this.temporary === undefined) return;
    const signal = closingSignal(this.namespace.client.transport.timeout);
    await this.namespace.remove(this.temporary, signal).catch(() => {});
  }

  private async upload(chunks: AsyncIterable<Buffer>): Promise<void> {
    const { namespace, permission, signal } = this;
    await this.removeLeftovers().catch((error: unknown) => {
      if (!failedWith('IO', error)) throw error;
    });
    const folder = await safeFolder(namespace, posix.dirname(this.path), signal);
    this.temporary = temporaryPathFor(this.path);
    const path = absolute(folder, posix.basename(this.temporary));
    this.written = await upload(namespace, { path, permission }, chunks, signal);
  }

  private async removeLeftovers(): Promise<void> {
    const { namespace, path, signal } = this;
    const folder = posix.dirname(path);
    const isLeftover = leftoverTest(path);
    for (const { pathSuffix: name } of await namespace.children(folder, signal))
      if (isLeftover(name)) await namespace.remove(absolute(folder, name), signal);
  }

  /** A rename that was not answered may still be on its way. Removing its source decides the outcome. */
  private async wasRenamed(lost: RequestError): Promise<boolean> {
    const { namespace, path, signal } = this;
    try {
      if (await namespace.remove(this.temporary!, signal)) return false;
      if (versionOf(await namespace.status(path, signal)) === versionOf(this.written)) return true;
    } catch {
      // What matters to the user is why the rename got no answer.
    }
    const { message } = namespace.client.userError('tell whether the new file is at', path, lost);
    throw new WindlassError('COMMIT_UNKNOWN', message);
  }
}
