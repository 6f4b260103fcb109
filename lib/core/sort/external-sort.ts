import { BATCH_BYTES } from '../batch.js';
import { SpillFile } from '../spill-file.js';
import { copyWords, viewOf } from '../words.js';
import { compareKeys, HEADER_BYTES, sizeAt } from './entry.js';
import { merged, type Run } from './merge.js';

/** The number of bytes sorted in memory at a time. */
const RUN_BYTES = 16 * 1024 * 1024;

/** The most runs that are merged at once. */
const FAN_IN = 128;

/** Sorts any number of entries by their keys, in bounded memory and with one temporary file. Equal keys keep their order. */
export class ExternalSort {
  /** Where the next entry is written, from `used`. */
  bytes: Buffer;
  private used = 0;
  private starts: number[] = [];
  private spill: SpillFile | undefined;
  private runs: Run[] = [];
  private readonly fanIn: number;

  constructor(runBytes = RUN_BYTES, fanIn = FAN_IN) {
    this.bytes = Buffer.allocUnsafe(runBytes);
    this.fanIn = fanIn;
  }

  /** Where the key of the next entry starts. Its payload follows the key. */
  get keyStart(): number {
    return this.used + HEADER_BYTES;
  }

  hasRoom(size: number): boolean {
    return this.keyStart + size <= this.bytes.length;
  }

  async makeRoom(size: number): Promise<void> {
    await this.spillRun();
    if (!this.hasRoom(size)) this.bytes = Buffer.allocUnsafe(HEADER_BYTES + size);
  }

  endEntry(keyEnd: number, end: number): void {
    this.bytes.writeUInt32LE(end - this.used, this.used);
    this.bytes.writeUInt32LE(keyEnd - this.keyStart, this.used + 4);
    this.starts.push(this.used);
    this.used = end;
  }

  /** Chunks of whole entries, in order. */
  async *sorted(signal: AbortSignal): AsyncGenerator<Buffer> {
    yield* this.spill ? this.sortedOnDisk(signal) : this.sortedInMemory();
  }

  private async *sortedOnDisk(signal: AbortSignal): AsyncGenerator<Buffer> {
    await this.spillRun();
    this.bytes = Buffer.alloc(0);
    while (this.runs.length > this.fanIn) {
      const { spill, runs } = this;
      this.spill = undefined;
      this.runs = [];
      try {
        for (let at = 0; at < runs.length; at += this.fanIn)
          await this.addRun(merged(spill!, runs.slice(at, at + this.fanIn), signal));
      } finally {
        await spill!.close();
      }
    }
    yield* merged(this.spill!, this.runs, signal);
  }

  async close(): Promise<void> {
    await this.spill?.close();
  }

  private async spillRun(): Promise<void> {
    if (this.used > 0) await this.addRun(this.sortedInMemory());
    this.starts = [];
    this.used = 0;
  }

  private async addRun(chunks: Iterable<Buffer> | AsyncIterable<Buffer>): Promise<void> {
    const spill = (this.spill ??= await SpillFile.create());
    const start = spill.size;
    for await (const chunk of chunks) await spill.append(chunk);
    this.runs.push({ start, end: spill.size });
  }

  private *sortedInMemory(): Generator<Buffer> {
    const { bytes } = this;
    const starts = this.starts.toSorted((a, b) => compareKeys(bytes, a, bytes, b));
    const from = viewOf(bytes);
    for (let next = 0; next < starts.length;) {
      const chunk = Buffer.allocUnsafe(Math.max(BATCH_BYTES, sizeAt(bytes, starts[next]!)));
      const to = viewOf(chunk);
      let used = 0;
      for (; next < starts.length; next++) {
        const start = starts[next]!;
        const size = sizeAt(bytes, start);
        if (used + size > chunk.length) break;
        copyWords(from, start, start + size, to, used);
        used += size;
      }
      yield chunk.subarray(0, used);
    }
  }
}
