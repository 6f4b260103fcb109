import type { Entry, ListOptions } from '../../../lib/core/contracts/file-store.js';
import { WindlassError } from '../../../lib/core/errors.js';
import { listLevels } from '../../shared/list-levels.js';
import type { Bucket } from './bucket.js';

export interface Listed {
  /** It ends with `/` for a folder. */
  readonly key: string;
  readonly size: number;
  readonly version: string;
}

/** The objects below a prefix, or with a delimiter only its own objects and folders. */
export async function listKeys(
  bucket: Bucket,
  prefix: string,
  abortSignal: AbortSignal,
  delimiter?: '/',
): Promise<Listed[]> {
  const query = { Bucket: bucket.name, Prefix: prefix, Delimiter: delimiter, EncodingType: 'url' } as const;
  const listed: Listed[] = [];
  for (let token: string | undefined; ;) {
    const page = await bucket.s3
      .listObjectsV2({ ...query, ContinuationToken: token }, { abortSignal })
      .catch(bucket.failure('list', prefix, abortSignal));
    const decoded = (key: string): string =>
      page.EncodingType === 'url' ? decodeURIComponent(key.replaceAll('+', ' ')) : key;
    for (const { Key, Size, ETag } of page.Contents ?? [])
      listed.push({ key: decoded(Key!), size: Size!, version: ETag! });
    for (const { Prefix } of page.CommonPrefixes ?? [])
      listed.push({ key: decoded(Prefix!), size: 0, version: '' });
    if (page.IsTruncated === false) return listed;
    if (!page.NextContinuationToken || page.NextContinuationToken === token)
      throw new WindlassError(
        'IO',
        `cannot list ${bucket.label(prefix)}: the answer is not a whole S3 listing`,
      );
    token = page.NextContinuationToken;
  }
}

/** S3 has no folders: they follow from the keys, and from the empty objects that consoles make to mark them. */
export async function listEntries(
  bucket: Bucket,
  top: string,
  reach: ListOptions,
  outer: AbortSignal,
): Promise<Entry[]> {
  if (reach.depth === Infinity) return entriesOf(await listKeys(bucket, top, outer), top);
  return listLevels(reach, outer, async (prefix, signal) =>
    entriesOf(await listKeys(bucket, top + prefix, signal, '/'), top + prefix, prefix),
  );
}

/** The names are those below `folder`, with `prefix` before them. */
function entriesOf(listed: readonly Listed[], folder: string, prefix = ''): Entry[] {
  const folders = new Set<string>();
  const entries: Entry[] = [];
  for (const { key, size, version } of listed) {
    const name = key.slice(folder.length);
    for (const { index } of name.matchAll(/(?<=[^/])\//g)) folders.add(name.slice(0, index));
    if (name !== '' && !name.endsWith('/'))
      entries.push({ name: prefix + name, isFolder: false, size, version });
  }
  for (const name of folders) entries.push({ name: prefix + name, isFolder: true, size: 0, version: '' });
  return entries;
}
