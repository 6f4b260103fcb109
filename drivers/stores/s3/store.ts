import type {
  Entry,
  FolderStore,
  ListedFile,
  NewFile,
  OpenFile,
  PendingFile,
  ListOptions,
  StoreContext,
} from '../../../lib/core/contracts/file-store.js';
import { WindlassError } from '../../../lib/core/errors.js';
import { inParallel } from '../../shared/in-parallel.js';
import { type Action, Bucket } from './bucket.js';
import { newClient, type S3Options } from './client.js';
import { copyObject } from './copy-object.js';
import { type SdkError, wasRefused } from './errors.js';
import { keyOf, prefixOf, whyUnaddressable, whyUnwritable } from './keys.js';
import { listEntries, listKeys } from './listing.js';
import { openObject } from './open-object.js';
import { equalPartBytes, MIB } from './parts.js';
import { removeKeys, removePaths } from './removal.js';
import { addRequestSettings } from './request-settings.js';
import { Upload } from './upload.js';

const DEFAULT_TIMEOUT = 60;

/** `root` is `s3://bucket`, and a path is `/` and a key. */
export async function s3Store(root: string, options: S3Options): Promise<FolderStore> {
  const name = /^s3:\/\/([a-z\d][\w.-]*)$/i.exec(root)?.[1];
  if (name === undefined)
    throw new WindlassError(
      'USAGE',
      'an S3 location is s3://bucket/key; the endpoint and credentials are options',
    );
  const { timeout = DEFAULT_TIMEOUT } = options;
  const s3 = await newClient(root, options, timeout);
  addRequestSettings(s3, root, options);
  return new S3Store(new Bucket(s3, name, timeout, equalPartBytes(options)));
}

class S3Store implements FolderStore {
  constructor(private readonly bucket: Bucket) {}

  async open(path: string, { signal }: StoreContext): Promise<OpenFile> {
    const { bucket } = this;
    const key = this.checkKey(keyOf(path), whyUnaddressable);
    const { ContentLength, ETag } = await bucket.head(key, signal).catch(async (error: SdkError) => {
      if (error.name === 'NoSuchKey') await this.refuseFolder('read', key, signal);
      return bucket.failure('read', key, signal)(error);
    });
    if (ContentLength === undefined || ETag === undefined)
      throw new WindlassError('IO', `cannot read ${bucket.label(key)}: the server gave no length or no ETag`);
    return openObject(bucket, { path, size: ContentLength, version: ETag }, signal);
  }

  /** A short file is not sent until the commit, so a wrong address or wrong credentials are looked for now. */
  async create(path: string, context: StoreContext): Promise<PendingFile> {
    const { bucket } = this;
    const key = this.checkKey(keyOf(path), whyUnwritable);
    await bucket.head(key, context.signal).catch(async (error: SdkError) => {
      if (error.name === 'NoSuchKey') await this.refuseFolder('write', key, context.signal);
      // A user may be allowed to write but not to read.
      else if (error.name !== 'AccessDenied') bucket.failure('write', key, context.signal)(error);
    });
    return new Upload(bucket, key, context);
  }

  list(folder: string, reach: ListOptions, { signal }: StoreContext): Promise<Entry[]> {
    return listEntries(this.bucket, prefixOf(folder), reach, signal);
  }

  async namesStartingWith(folder: string, prefix: string, { signal }: StoreContext): Promise<string[]> {
    const listed = await listKeys(this.bucket, prefixOf(folder) + prefix, signal, '/');
    return listed.map(({ key }) => key.slice(prefixOf(folder).length).replace(/\/$/, ''));
  }

  async *openEach(files: readonly ListedFile[], { signal }: StoreContext): AsyncGenerator<OpenFile> {
    for (const file of files) {
      this.checkKey(keyOf(file.path), whyUnaddressable);
      yield openObject(this.bucket, file, signal);
    }
  }

  writeEach(folder: string, files: AsyncIterable<NewFile>, context: StoreContext): Promise<void> {
    return inParallel(this.uploads(prefixOf(folder), files, context), context.signal, (upload) =>
      upload.stage().finally(() => upload.discard()),
    );
  }

  async moveEach(from: string, to: string, names: readonly string[], context: StoreContext): Promise<void> {
    const { bucket } = this;
    const listed = await listKeys(bucket, prefixOf(from), context.signal);
    const byKey = new Map(listed.map((object) => [object.key, object]));
    const moves = names.map((name) => {
      const key = prefixOf(from) + name;
      const source = byKey.get(key);
      if (!source) throw new WindlassError('NOT_FOUND', `cannot move ${bucket.label(key)}: no such file`);
      return { source, target: this.checkKey(prefixOf(to) + name, whyUnwritable) };
    });
    // A copy that has begun is awaited even after another's failure, as it might otherwise land later.
    await inParallel(moves, context.signal, ({ source, target }) =>
      copyObject(bucket, source, target, {
        signal: AbortSignal.any([context.signal]),
        warn: (message) => context.warn(message),
      }),
    );
    const moved = moves.map(({ source }) => source.key);
    await removeKeys(bucket, moved, context.signal);
  }

  removeEach(paths: readonly string[], { signal }: StoreContext): Promise<void> {
    return removePaths(this.bucket, paths, signal);
  }

  refusalOf(path: string): string | undefined {
    return whyUnwritable(keyOf(path));
  }

  /** Some stores stop listing a folder once an object has its name. A user who may not list skips this check. */
  private async refuseFolder(action: Action, key: string, abortSignal: AbortSignal): Promise<void> {
    const { bucket } = this;
    const query = { Bucket: bucket.name, Prefix: `${key}/`, MaxKeys: 1, EncodingType: 'url' } as const;
    const page = await bucket.s3.listObjectsV2(query, { abortSignal }).catch((error: SdkError) => {
      if (!wasRefused(error)) bucket.failure(action, key, abortSignal)(error);
    });
    if (page?.Contents?.length)
      throw new WindlassError('IO', `cannot ${action} ${bucket.label(key)}: it is a folder`);
  }

  private checkKey(key: string, refusalOf: (key: string) => string | undefined): string {
    const refusal = refusalOf(key);
    if (refusal) throw new WindlassError('USAGE', `${this.bucket.label(key)} ${refusal}`);
    return key;
  }

  /** Yields the uploads that are written and hold little memory, and stages the others itself. */
  private async *uploads(
    prefix: string,
    files: AsyncIterable<NewFile>,
    context: StoreContext,
  ): AsyncGenerator<Upload> {
    for await (const { name, chunks } of files) {
      const upload = new Upload(this.bucket, this.checkKey(prefix + name, whyUnwritable), context);
      try {
        await upload.write(chunks);
        if (upload.heldBytes > MIB) await upload.stage();
        else yield upload;
      } catch (error) {
        await upload.discard();
        throw error;
      }
    }
  }
}
