import { WindlassError } from '../../../lib/core/errors.js';
import { inParallel } from '../../shared/in-parallel.js';
import type { Bucket } from './bucket.js';
import { type SdkError, statusOf } from './errors.js';
import { fitsXml, keyOf, prefixOf } from './keys.js';
import { listKeys } from './listing.js';

/** S3's limit. */
const KEYS_PER_REQUEST = 1000;

export async function removePaths(
  bucket: Bucket,
  paths: readonly string[],
  outer: AbortSignal,
): Promise<void> {
  const keys: string[][] = [];
  await inParallel(paths, outer, async (path, signal) => keys.push(await keysAt(bucket, path, signal)));
  await removeKeys(bucket, keys.flat(), outer);
}

/** Where an object has the name of a folder, the path means the object. */
async function keysAt(bucket: Bucket, path: string, abortSignal: AbortSignal): Promise<string[]> {
  const key = keyOf(path);
  if (key === '') throw new WindlassError('UNSAFE', `will not remove all of ${bucket.label(key)}`);
  const below = await listKeys(bucket, prefixOf(path), abortSignal);
  const isFolder =
    below.length > 0 &&
    (await bucket.s3.headObject(bucket.at(key), { abortSignal }).then(
      () => key.endsWith('/'),
      (error: SdkError) => statusOf(error) === 404 || bucket.failure('remove', key, abortSignal)(error),
    ));
  return isFolder ? below.map((listed) => listed.key) : [key];
}

export async function removeKeys(bucket: Bucket, keys: readonly string[], outer: AbortSignal): Promise<void> {
  const plain = keys.filter(fitsXml);
  let start = 0;
  while (
    start < plain.length &&
    (await removeAtOnce(bucket, plain.slice(start, start + KEYS_PER_REQUEST), outer))
  )
    start += KEYS_PER_REQUEST;
  const rest = [...plain.slice(start), ...keys.filter((key) => !fitsXml(key))];
  await inParallel(rest, outer, (key, abortSignal) =>
    bucket.s3
      .deleteObject(bucket.at(key), { abortSignal })
      .catch(
        (error: SdkError) => error.name === 'NoSuchKey' || bucket.failure('remove', key, abortSignal)(error),
      ),
  );
}

/** False, if the store cannot remove many keys in one request. */
async function removeAtOnce(
  bucket: Bucket,
  keys: readonly string[],
  abortSignal: AbortSignal,
): Promise<boolean> {
  const Objects = keys.map((Key) => ({ Key }));
  const answer = await bucket.s3
    .deleteObjects({ Bucket: bucket.name, Delete: { Objects, Quiet: true } }, { abortSignal })
    .catch((error: SdkError) =>
      error.name === 'NotImplemented' || statusOf(error) === 405
        ? undefined
        : bucket.failure('remove', keys[0]!, abortSignal)(error),
    );
  // The request succeeds even if no key could be removed.
  const failed = answer?.Errors?.find(({ Code }) => Code !== 'NoSuchKey');
  if (failed)
    throw new WindlassError(
      'IO',
      `cannot remove ${bucket.label(failed.Key!)}: ${failed.Message ?? failed.Code}`,
    );
  return answer !== undefined;
}
