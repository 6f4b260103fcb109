import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { ChangedError, type ListedFile, type OpenFile } from '../../../lib/core/contracts/file-store.js';
import { WindlassError } from '../../../lib/core/errors.js';
import { resumedRead } from '../../shared/resumed-read.js';
import type { Bucket } from './bucket.js';
import type { SdkError } from './errors.js';
import { keyOf } from './keys.js';

/** `version` is the ETag. A version ID would pin the object too, but needs a permission that readers often lack. */
export function openObject(
  bucket: Bucket,
  { path, size, version }: ListedFile,
  outer: AbortSignal,
): OpenFile {
  const key = keyOf(path);
  const label = bucket.label(key);
  const closing = new AbortController();

  async function body(start: number, end: number, abortSignal: AbortSignal): Promise<Readable> {
    const range = `${start}-${end - 1}`;
    const { Body, ETag, ContentRange } = await bucket.s3
      .getObject({ ...bucket.at(key), Range: `bytes=${range}`, IfMatch: version }, { abortSignal })
      .catch((error: SdkError) => {
        if (error.name === 'PreconditionFailed') throw new ChangedError(label);
        if (error.name === 'NoSuchKey') throw new ChangedError(label, 'it was removed while it was read');
        return bucket.failure('read', key, abortSignal)(error);
      });
    // A cache on the way may ignore the condition or the range.
    if (ETag !== version) throw new ChangedError(label);
    if (ContentRange ? ContentRange !== `bytes ${range}/${size}` : end - start !== size)
      throw new WindlassError(
        'IO',
        `cannot read ${label}: the server did not send the range of bytes asked for`,
      );
    return Body as Readable;
  }

  function bytes(start: number, end: number): AsyncGenerator<Buffer> {
    return resumedRead({
      label,
      start,
      end,
      timeout: bucket.timeout,
      signal: AbortSignal.any([outer, closing.signal]),
      open: (offset, signal) => body(offset, end, signal),
    });
  }

  return {
    chunks: bytes(0, size),
    size,
    version,
    read: (start, end) => buffer(bytes(start, end)),
    close: async () => closing.abort(),
  };
}
