import { BACKSLASH, CR, LF, TAB } from '../../lib/core/ascii.js';
import type { Batch } from '../../lib/core/batch.js';
import { areas, asInt32s, kernelFunction } from '../../lib/core/kernel.js';
import { writeAroundLongCells } from '../../lib/core/long-cells.js';

const writeTabSeparated = kernelFunction('writeTabSeparated');

/** Writes a batch in the text format of PostgreSQL's COPY, which MySQL's LOAD DATA reads too. */
export function tabSeparated(batch: Batch): Buffer {
  return writeAroundLongCells(batch, [BACKSLASH, TAB, LF, CR], write);
}

function write({ bytes, cells, rows, width, used }: Batch): Buffer {
  const [text, offsets, out] = areas(used, 8 * rows * width, 2 * used + 3 * rows * width);
  bytes.copy(text);
  asInt32s(offsets).set(cells.subarray(0, 2 * rows * width));
  const end = writeTabSeparated(text.byteOffset, offsets.byteOffset, rows, width, out.byteOffset);
  return Buffer.from(out.subarray(0, end - out.byteOffset));
}
