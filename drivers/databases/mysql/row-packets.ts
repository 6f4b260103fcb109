import { Batch, BATCH_BYTES, BATCH_CELLS, NULL } from '../../../lib/core/batch.js';
import type { Origin } from '../../../lib/core/fault.js';

const HEADER_BYTES = 4;
const NULL_CELL = 0xfb;
const LONG_LENGTH_BYTES: Record<number, number> = { 0xfc: 2, 0xfd: 3, 0xfe: 8 };

/**
 * Makes batches of the packets of rows, which already hold each value as text. Neighbouring packets are copied as one,
 * and the cells point into the copy. The byte after each cell belongs to no other.
 */
export class RowPackets {
  rows = 0;
  private rowsTaken = 0;
  private cells = new Int32Array(256);
  private runs: Buffer[] = [];
  /** The bytes of those runs, and one after each. */
  private size = 0;
  private buffer: Buffer | undefined;
  private runStart = 0;
  private runEnd = 0;

  constructor(
    private readonly origin: Origin,
    private readonly width: number,
  ) {}

  get isFull(): boolean {
    return this.size + this.runEnd - this.runStart >= BATCH_BYTES || this.rows * this.width >= BATCH_CELLS;
  }

  /** Adds the row from `start` to `end`. The buffer must stay unchanged until `take`. */
  add(buffer: Buffer, start: number, end: number): void {
    if (buffer !== this.buffer || start !== this.runEnd + HEADER_BYTES) {
      this.endRun();
      this.buffer = buffer;
      this.runStart = start;
    }
    this.runEnd = end;
    const first = 2 * this.width * this.rows++;
    const last = first + 2 * this.width;
    if (last > this.cells.length) this.grow(2 * last);
    const { cells } = this;
    const shift = this.size - this.runStart;
    let next = start;
    for (let at = first; at < last; at += 2) {
      let length = buffer[next++]!;
      if (length === NULL_CELL) {
        cells[at] = NULL;
        continue;
      }
      if (length > NULL_CELL) {
        const size = LONG_LENGTH_BYTES[length]!;
        length = buffer.readUIntLE(next, Math.min(size, 6));
        next += size;
      }
      cells[at] = next + shift;
      next += length;
      cells[at + 1] = next + shift;
    }
    if (next !== end) throw new Error('the server sent a malformed row');
  }

  /** `growth` is the room to leave for rewritten cells, as a multiple of the rows' size. */
  take(growth: number): Batch {
    this.endRun();
    const { origin, width, rows, size: used } = this;
    const bytes = Buffer.allocUnsafe(Math.ceil((1 + growth) * used));
    let at = 0;
    for (const run of this.runs) {
      at += run.copy(bytes, at);
      bytes[at++] = 0;
    }
    const lines = new Float64Array(rows);
    for (let row = 0; row < rows; row++) lines[row] = ++this.rowsTaken;
    this.runs = [];
    this.rows = this.size = 0;
    return new Batch({
      origin,
      width,
      rows,
      bytes,
      used,
      cells: this.cells.slice(0, 2 * rows * width),
      lines,
    });
  }

  private endRun(): void {
    if (!this.buffer) return;
    this.runs.push(this.buffer.subarray(this.runStart, this.runEnd));
    this.size += this.runEnd - this.runStart + 1;
    this.buffer = undefined;
    this.runStart = this.runEnd = 0;
  }

  private grow(length: number): void {
    const cells = new Int32Array(length);
    cells.set(this.cells);
    this.cells = cells;
  }
}
