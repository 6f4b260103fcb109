import type { S3Options } from './client.js';

export const MIB = 2 ** 20;

/** S3's limit. */
export const MAX_PARTS = 10_000;

/** What `MAX_PARTS` parts hold, rounded down. */
export const MAX_FILE_GIB = 234;

/** Parts are held in memory, so they grow only when a file is long enough to need it. They count from 1. */
export function partSize(number: number): number {
  return (number <= 2000 ? 8 : number <= 4000 ? 16 : 32) * MIB;
}

/** Cloudflare R2 wants all parts but the last to have one size. At this one, a file may be as long as elsewhere. */
const R2_PART_MIB = 24;

/** The size of every part, if they may not grow. */
export function equalPartBytes({ partMiB, endpoint }: S3Options): number | undefined {
  if (partMiB !== undefined) return partMiB * MIB;
  const url = endpoint ?? process.env.AWS_ENDPOINT_URL_S3 ?? process.env.AWS_ENDPOINT_URL ?? '';
  return URL.parse(url)?.hostname.endsWith('.r2.cloudflarestorage.com') ? R2_PART_MIB * MIB : undefined;
}

/** Collects the bytes of one part, in no more memory than a short file needs. */
export class PartBuffer {
  private memory: Buffer;
  private length = 0;

  /** `spare` is the memory of a part that has been sent. */
  constructor(
    readonly size: number,
    spare?: PartBuffer,
  ) {
    this.memory = spare?.memory ?? Buffer.alloc(0);
  }

  get isFull(): boolean {
    return this.length === this.size;
  }

  get bytes(): Buffer {
    return this.memory.subarray(0, this.length);
  }

  /** Returns what did not fit. */
  take(chunk: Buffer): Buffer {
    const count = Math.min(chunk.length, this.size - this.length);
    const needed = this.length + count;
    if (needed > this.memory.length) {
      const larger = Buffer.allocUnsafe(needed > MIB / 2 ? this.size : 2 * needed);
      this.bytes.copy(larger);
      this.memory = larger;
    }
    this.length += chunk.copy(this.memory, this.length, 0, count);
    return chunk.subarray(count);
  }
}
