import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import type { CompressionCodec } from 'hyparquet';
import type * as Snappy from 'snappy';
import { snappySize } from '../compression.js';

// An import would take twice as long, as Node would scan the package's source for its exports.
const { compress, compressSync, uncompress, uncompressSync } = createRequire(import.meta.url)(
  'snappy',
) as typeof Snappy;

/** A smaller page is compressed synchronously, because that is faster than handing it to another thread. */
const SMALL_PAGE_BYTES = 16 * 1024;

/** Both functions do any long work off the main thread. */
export interface Codec {
  /** Its name in the `compression` option. */
  readonly option: string;
  readonly name: CompressionCodec;
  compress(page: Buffer): Promise<Buffer>;
  /** Fails rather than make more than `size` bytes. */
  decompress(stored: Buffer, size: number): Promise<Buffer>;
}

export const CODECS: readonly Codec[] = [
  {
    option: 'snappy',
    name: 'SNAPPY',
    // Without the copy, each page would retain a buffer sized for the worst case.
    compress: async (page) =>
      (page.length < SMALL_PAGE_BYTES ? compressSync : compress)(page, { copyOutputData: true }),
    async decompress(stored, size) {
      if (snappySize(stored) !== size) throw new Error('its size is wrong');
      return (await (size < SMALL_PAGE_BYTES ? uncompressSync : uncompress)(stored)) as Buffer;
    },
  },
  {
    option: 'gzip',
    name: 'GZIP',
    // Copy the result, because a short one is a view of zlib's whole buffer.
    compress: async (page) => Buffer.from(await promisify(gzip)(page)),
    decompress: (stored, size) => promisify(gunzip)(stored, { maxOutputLength: size }),
  },
  {
    option: 'none',
    name: 'UNCOMPRESSED',
    compress: async (page) => page,
    decompress: async (stored) => stored,
  },
];
