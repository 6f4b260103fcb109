import type { Batch } from '../../../core/batch.js';
import type { Bytes } from '../bytes.js';
import type { Cursor } from './column-cursor.js';
import { writeAscii } from './texts.js';
import type { RangeIndex } from './writer-notes.js';

const MOST_BYTES = String(Number.MIN_SAFE_INTEGER).length;

/** Makes the cells of a column that is not stored, from the numbers of the rows. */
export function rangeCursor({ start, step }: RangeIndex): Cursor {
  return {
    left: Infinity,
    nextPage: async () => {},
    mostBytes: (rows) => rows * MOST_BYTES,
    writeCells(batch: Batch, text: Bytes, column: number): void {
      const { cells, lines, rows, width } = batch;
      for (let row = 0, at = 2 * column; row < rows; row++, at += 2 * width) {
        cells[at] = batch.used;
        cells[at + 1] = batch.used = writeAscii(text, batch.used, String(start + (lines[row]! - 1) * step));
      }
    },
  };
}
