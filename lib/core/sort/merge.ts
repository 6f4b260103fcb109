import { BATCH_BYTES } from '../batch.js';
import type { SpillFile } from '../spill-file.js';
import { copyWords, viewOf } from '../words.js';
import { compareKeys, HEADER_BYTES, sizeAt } from './entry.js';

/** The size of the read buffer for each run. */
const READ_BYTES = 64 * 1024;

/** A sorted part of a spill file. */
export interface Run {
  readonly start: number;
  readonly end: number;
}

class Cursor {
  bytes: Buffer = Buffer.alloc(0);
  view = viewOf(this.bytes);
  at = 0;
  /** Where `bytes` starts in the file. */
  position: number;
  private readonly end: number;

  constructor({ start, end }: Run) {
    this.position = start;
    this.end = end;
  }

  get hasEntry(): boolean {
    const left = this.bytes.length - this.at;
    return left >= HEADER_BYTES && left >= sizeAt(this.bytes, this.at);
  }

  /** Reads until a whole entry is buffered. Returns false at the end of the run. */
  async fill(spill: SpillFile): Promise<boolean> {
    while (!this.hasEntry) {
      const known = this.bytes.length - this.at >= HEADER_BYTES ? sizeAt(this.bytes, this.at) : 0;
      this.position += this.at;
      if (this.position === this.end) return false;
      this.bytes = await spill.read(
        this.position,
        Math.min(this.end, this.position + Math.max(known, READ_BYTES)),
      );
      this.view = viewOf(this.bytes);
      this.at = 0;
    }
    return true;
  }
}

/** Of equal keys, the earlier run's comes first. */
function compare(a: Cursor, b: Cursor): number {
  return compareKeys(a.bytes, a.at, b.bytes, b.at) || a.position - b.position;
}

/** Moves the top of a heap down to its place. */
function siftDown(heap: Cursor[]): void {
  for (let at = 0, child = 1; child < heap.length; at = child, child = 2 * child + 1) {
    if (child + 1 < heap.length && compare(heap[child + 1]!, heap[child]!) < 0) child++;
    if (compare(heap[at]!, heap[child]!) < 0) return;
    [heap[at], heap[child]] = [heap[child]!, heap[at]!];
  }
}

/** Chunks of whole entries, in order. No run is empty. */
export async function* merged(
  spill: SpillFile,
  runs: readonly Run[],
  signal: AbortSignal,
): AsyncGenerator<Buffer> {
  const cursors = runs.map((run) => new Cursor(run));
  for (const cursor of cursors) await cursor.fill(spill);
  const heap = cursors.toSorted(compare);
  let chunk = Buffer.alloc(0);
  let view = viewOf(chunk);
  let used = 0;
  for (let top; (top = heap[0]); siftDown(heap)) {
    const size = sizeAt(top.bytes, top.at);
    if (used + size > chunk.length) {
      signal.throwIfAborted();
      if (used > 0) yield chunk.subarray(0, used);
      chunk = Buffer.allocUnsafe(Math.max(BATCH_BYTES, size));
      view = viewOf(chunk);
      used = 0;
    }
    copyWords(top.view, top.at, (top.at += size), view, used);
    used += size;
    if (!top.hasEntry && !(await top.fill(spill))) {
      heap[0] = heap.at(-1)!;
      heap.pop();
    }
  }
  if (used > 0) yield chunk.subarray(0, used);
}
