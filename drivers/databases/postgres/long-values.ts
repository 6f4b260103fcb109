import { Batch, NULL, singleRow } from '../../../lib/core/batch.js';
import { BinaryFormat } from '../../../lib/core/kernel-codes.js';
import type { WithoutLongCells } from '../../../lib/core/long-cells.js';

// Moves huge values to and from binary COPY without the kernels, which see NULL in their place.

const LENGTH_BYTES = 4;
const COUNT_BYTES = 2;
const JSONB_VERSION = 1;
const HEX_PREFIX = '\\x';
/** Hexadecimal digits pass through strings of this length. */
const WINDOW_BYTES = 64 * 1024;
/** Room for the other cells of a row, so that adding them seldom moves the long ones. */
const SPARE_BYTES = 1 << 20;

const FORMATS = new Set([BinaryFormat.Text, BinaryFormat.Varchar, BinaryFormat.Jsonb, BinaryFormat.Bytes]);

export function canBeLong(format: BinaryFormat): boolean {
  return FORMATS.has(format);
}

/** Gathers the long values of one row as they arrive. */
export class LongValues {
  private readonly row: Batch;
  private at = 0;
  private isHex = false;
  private toSkip = 0;
  private remaining = 0;

  constructor(width: number) {
    this.row = singleRow(width);
    this.row.cells.fill(NULL);
  }

  start(column: number, format: BinaryFormat, length: number): void {
    const { row } = this;
    this.at = 2 * column;
    this.isHex = format === BinaryFormat.Bytes;
    this.toSkip = format === BinaryFormat.Jsonb ? 1 : 0;
    this.remaining = length;
    row.reserve((this.isHex ? 2 : 1) * length + SPARE_BYTES);
    row.rewrite(this.at, this.isHex ? HEX_PREFIX : '');
  }

  /** Takes the bytes that belong to the current value, and returns the others. */
  take(chunk: Buffer): Buffer {
    const { row } = this;
    const end = Math.min(this.remaining, chunk.length);
    if (end === 0) return chunk;
    if (!this.isHex) row.used += chunk.copy(row.bytes, row.used, this.toSkip, end);
    for (let from = 0; this.isHex && from < end; from += WINDOW_BYTES) {
      const digits = chunk.toString('hex', from, Math.min(from + WINDOW_BYTES, end));
      row.used += row.bytes.write(digits, row.used, 'latin1');
    }
    row.cells[this.at + 1] = row.used;
    this.toSkip = 0;
    this.remaining -= end;
    return chunk.subarray(end);
  }

  /** The whole row, given a batch of its other cells. */
  joinedWith({ origin, width, lines, bytes, cells }: Batch): Batch {
    const { row } = this;
    for (let at = 0; at < 2 * width; at += 2) {
      const start = cells[at]!;
      const end = cells[at + 1]!;
      if (start !== NULL)
        row.claim(at, row.used + bytes.copy(row.reserve(end - start), row.used, start, end));
    }
    return new Batch({ origin, width, lines, rows: 1, bytes: row.bytes, used: row.used, cells: row.cells });
  }
}

/** Puts the long cells into the tuples of the rest of their batch. */
export function withLongValues(
  tuples: Buffer,
  { rest, long }: WithoutLongCells,
  formats: readonly BinaryFormat[],
): Buffer {
  const out = Buffer.allocUnsafe(
    [...long.values()].reduce((sum, { length }) => sum + length + 1, tuples.length),
  );
  let from = 0;
  let next = 0;
  for (let cell = 0; cell < rest.rows * rest.width; cell++) {
    const lengthAt = from + (cell % rest.width === 0 ? COUNT_BYTES : 0);
    const end = lengthAt + LENGTH_BYTES + Math.max(tuples.readInt32BE(lengthAt), 0);
    next += tuples.copy(out, next, from, end);
    from = end;
    const text = long.get(2 * cell);
    if (!text) continue;
    const start = next;
    next = writeValue(text, formats[cell % rest.width]!, out, next);
    out.writeInt32BE(next - start, start - LENGTH_BYTES);
  }
  return out.subarray(0, next);
}

function writeValue(text: Buffer, format: BinaryFormat, out: Buffer, start: number): number {
  let next = start;
  if (format === BinaryFormat.Jsonb) out[next++] = JSONB_VERSION;
  if (format !== BinaryFormat.Bytes) return next + text.copy(out, next);
  for (let from = HEX_PREFIX.length; from < text.length; from += WINDOW_BYTES)
    next += out.write(text.toString('latin1', from, from + WINDOW_BYTES), next, 'hex');
  return next;
}
