import { BACKSLASH, LF, TAB } from '../../core/ascii.js';
import { type Batch, NULL } from '../../core/batch.js';
import { Scratch } from '../../core/scratch.js';
import { copyAndFind, repeated, viewOf } from '../../core/words.js';
import { ESCAPED, NULL_LETTER } from './tsv-parser.js';

const BACKSLASHES = repeated(BACKSLASH);

export function tsvWriter(): (batch: Batch) => Buffer {
  const scratch = new Scratch();
  return ({ bytes, cells, rows, width, used }) => {
    const { bytes: out, view } = scratch.reserve(2 * used + 3 * rows * width);
    const source = viewOf(bytes);
    let next = 0;
    for (let at = 0, column = 1; at < 2 * rows * width; at += 2, column = (column % width) + 1) {
      const start = cells[at]!;
      const end = cells[at + 1]!;
      if (start === NULL) {
        out[next++] = BACKSLASH;
        out[next++] = NULL_LETTER;
      } else if (copyAndFind(source, start, end, view, next, BACKSLASHES)) {
        for (let index = start; index < end; index++) {
          if (ESCAPED[bytes[index]!] === 1) out[next++] = BACKSLASH;
          out[next++] = bytes[index]!;
        }
      } else {
        next += end - start;
      }
      out[next++] = column === width ? LF : TAB;
    }
    return scratch.take(next);
  };
}
