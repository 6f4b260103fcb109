import { extname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createDeflate, createGunzip, createGzip, createInflate } from 'node:zlib';
import type { Codec } from '../core/contracts/codec.js';
import { BATCH_BYTES } from '../core/batch.js';
import { codeOf, messageOf, quoted, WindlassError } from '../core/errors.js';

const EXTENSIONS = new Map(
  Object.entries({
    '.gz': 'gzip',
    '.gzip': 'gzip',
    '.deflate': 'deflate',
    '.bz2': 'bzip2',
    '.zst': 'zstd',
    '.xz': 'xz',
    '.snappy': 'snappy',
    '.lz4': 'lz4',
    '.lzo': 'lzo',
    '.br': 'brotli',
    '.zip': 'zip',
    '.7z': '7z',
  }),
);

/** A model names a codec by Hadoop's class. */
const HADOOP_CODECS = new Map([
  ['org.apache.hadoop.io.compress.GzipCodec', 'gzip'],
  ['org.apache.hadoop.io.compress.DefaultCodec', 'deflate'],
  ['org.apache.hadoop.io.compress.DeflateCodec', 'deflate'],
]);

// Each file of a set allocates one such buffer. Decompressed chunks become batches; compressed ones can be smaller.
const UNPACKING = { chunkSize: BATCH_BYTES };
const PACKING = { chunkSize: BATCH_BYTES / 4 };

export function withoutCodecExtension(path: string): string {
  const extension = extname(path);
  return EXTENSIONS.has(extension.toLowerCase()) ? path.slice(0, -extension.length) : path;
}

export function codecFor(path: string, stated: string | undefined): Codec | undefined {
  const name = HADOOP_CODECS.get(stated ?? '') ?? stated ?? EXTENSIONS.get(extname(path).toLowerCase());
  if (name === undefined || name === 'none') return undefined;
  if (name === 'gzip' || name === 'deflate') return name;
  const message = `the compression ${quoted(name)} is not supported; it must be gzip, deflate or none`;
  throw new WindlassError('USAGE', stated === undefined ? `${path}: ${message}` : message);
}

export async function* compressed(chunks: AsyncIterable<Buffer>, codec: Codec): AsyncGenerator<Buffer> {
  const zlib = codec === 'gzip' ? createGzip(PACKING) : createDeflate(PACKING);
  // A failure destroys the zlib stream, so the loop below throws it.
  pipeline(chunks, zlib).catch(() => {});
  yield* zlib;
}

export async function* decompressed(
  chunks: AsyncIterable<Buffer>,
  codec: Codec,
  name: string,
): AsyncGenerator<Buffer> {
  const zlib = codec === 'gzip' ? createGunzip(UNPACKING) : createInflate(UNPACKING);
  const damaged = (reason: string, cause?: unknown): WindlassError =>
    new WindlassError('IO', `cannot read ${name} as ${codec}: ${reason}`, { cause });
  let size = 0;

  async function* counted(): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      size += chunk.length;
      yield chunk;
    }
  }

  const fed = pipeline(counted(), zlib);
  fed.catch(() => {});
  try {
    yield* zlib.iterator({ destroyOnReturn: false });
    // Node ends the output at the end of the compressed data, and drops whatever follows.
    if (zlib.bytesWritten === size) await fed;
    if (zlib.bytesWritten < size) throw damaged('other bytes follow the compressed data');
  } catch (error) {
    const code = codeOf(error);
    if (!code?.startsWith('Z_')) throw error;
    throw damaged(code === 'Z_BUF_ERROR' ? 'it is cut short' : `it is corrupt (${messageOf(error)})`, error);
  } finally {
    zlib.destroy();
  }
}

/** The uncompressed size that starts a Snappy block, seven bits to a byte. Check it first: the library allocates it. */
export function snappySize(block: Buffer): number {
  let size = 0;
  for (const [index, byte] of block.subarray(0, 5).entries()) {
    size += (byte & 0x7f) * 128 ** index;
    if (byte < 0x80) break;
  }
  return size;
}
