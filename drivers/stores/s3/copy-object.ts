import type { StoreContext } from '../../../lib/core/contracts/file-store.js';
import type { Bucket } from './bucket.js';
import type { Listed } from './listing.js';
import { Multipart } from './multipart.js';
import { MIB } from './parts.js';

/** S3 copies at most 5 GB in one request. */
const BYTES_PER_COPY = 4096 * MIB;

/** Copies within the server. The target shows only when it is whole. */
export async function copyObject(
  bucket: Bucket,
  { key, size, version }: Listed,
  to: string,
  context: StoreContext,
  bytesPerCopy = BYTES_PER_COPY,
): Promise<void> {
  const { s3 } = bucket;
  const abortSignal = context.signal;
  const fail = bucket.failure('write', to, abortSignal);
  const source = {
    CopySource: [bucket.name, ...key.split('/')].map(encodeURIComponent).join('/'),
    CopySourceIfMatch: version,
  };
  if (size <= bytesPerCopy) {
    await s3.copyObject({ ...bucket.at(to), ...source }, { abortSignal }).catch(fail);
    return;
  }
  const multipart = await Multipart.begin(bucket, to, abortSignal);
  try {
    for (let start = 0, PartNumber = 1; start < size; start += bytesPerCopy, PartNumber++) {
      const CopySourceRange = `bytes=${start}-${Math.min(start + bytesPerCopy, size) - 1}`;
      const { CopyPartResult } = await s3
        .uploadPartCopy({ ...multipart.target, ...source, PartNumber, CopySourceRange }, { abortSignal })
        .catch(fail);
      multipart.record(PartNumber, CopyPartResult?.ETag);
    }
    await multipart.complete(abortSignal).catch(fail);
  } catch (error) {
    await multipart.abort(context);
    throw error;
  }
}
