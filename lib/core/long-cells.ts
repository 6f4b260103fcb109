import { Batch, NULL } from './batch.js';

// A kernel works on a copy of its input and of its output, which for one huge value would double the memory. So a
// kernel's caller gives it a stand-in for such a value, and moves the value itself.

export const LONG_CELL_BYTES = 4 << 20;

export interface WithoutLongCells {
  readonly rest: Batch;
  /** The text of each cell that was left out, by its `at`, in order. */
  readonly long: ReadonlyMap<number, Buffer>;
}

/** Puts `standIn` in place of each long cell that `mayLeaveOut`. Returns undefined if there is none. */
export function withoutLongCells(
  batch: Batch,
  standIn: Buffer | null,
  mayLeaveOut: (text: Buffer, column: number) => boolean,
): WithoutLongCells | undefined {
  const { origin, width, rows, lines } = batch;
  if (batch.used < LONG_CELL_BYTES) return undefined;
  const long = new Map<number, Buffer>();
  const cells = new Int32Array(2 * rows * width).fill(NULL);
  const kept: Buffer[] = [];
  let used = 0;
  for (let at = 0; at < cells.length; at += 2) {
    if (batch.cells[at] === NULL) continue;
    const text = batch.bytes.subarray(batch.cells[at], batch.cells[at + 1]);
    if (text.length >= LONG_CELL_BYTES && mayLeaveOut(text, (at / 2) % width)) long.set(at, text);
    const cell = long.has(at) ? standIn : text;
    if (cell === null) continue;
    kept.push(cell);
    cells[at] = used;
    cells[at + 1] = used += cell.length;
  }
  if (long.size === 0) return undefined;
  return { rest: new Batch({ origin, width, rows, lines, cells, used, bytes: Buffer.concat(kept) }), long };
}

/** UTF-8 has no such byte. */
const STAND_IN = Buffer.of(0xff);

/** For a writer of text that copies a cell as it is unless it has one of the `special` bytes. */
export function writeAroundLongCells(
  batch: Batch,
  special: readonly number[],
  write: (batch: Batch) => Buffer,
): Buffer {
  const parts = withoutLongCells(batch, STAND_IN, (text) => !special.some((byte) => text.includes(byte)));
  if (!parts) return write(batch);
  const written = write(parts.rest);
  const pieces: Buffer[] = [];
  let from = 0;
  for (const text of parts.long.values()) {
    const at = written.indexOf(STAND_IN, from);
    pieces.push(written.subarray(from, at), text);
    from = at + STAND_IN.length;
  }
  // A further stand-in would mean that some cell is not UTF-8.
  return written.includes(STAND_IN, from) ? write(batch) : Buffer.concat([...pieces, written.subarray(from)]);
}
