import { BACKSLASH, CR, LF, TAB } from '../../lib/core/ascii.js';
import { type Batch, NULL } from '../../lib/core/batch.js';
import { Scratch } from '../../lib/core/scratch.js';
import { copyAndFind, repeated, viewOf } from '../../lib/core/words.js';

const BACKSLASHES = repeated(BACKSLASH);
const N = 0x4e;

/** The letter that follows a backslash in place of each byte that needs one. */
const ESCAPES = new Uint8Array(256);
ESCAPES[BACKSLASH] = BACKSLASH;
ESCAPES[TAB] = 0x74;
ESCAPES[LF] = 0x6e;
ESCAPES[CR] = 0x72;

/** Writes batches in the text format of PostgreSQL's COPY. */
export function tabSeparatedWriter(): (batch: Batch) => Buffer {
  const scratch = new Scratch();
  return ({ bytes, cells, rows, width, used }) => {
    const { bytes: out, view } = scratch.reserve(2 * used + 3 * rows * width);
    const source = viewOf(bytes);
    let next = 0;
    for (let row = 0, at = 0; row < rows; row++) {
      for (let column = 0; column < width; column++, at += 2) {
        const start = cells[at]!;
        const end = cells[at + 1]!;
        if (start === NULL) {
          out[next++] = BACKSLASH;
          out[next++] = N;
        } else if (!copyAndFind(source, start, end, view, next, BACKSLASHES)) {
          next += end - start;
        } else {
          for (let index = start; index < end; index++) {
            const byte = bytes[index]!;
            const escape = ESCAPES[byte]!;
            if (escape !== 0) out[next++] = BACKSLASH;
            out[next++] = escape === 0 ? byte : escape;
          }
        }
        out[next++] = TAB;
      }
      out[next - 1] = LF;
    }
    return scratch.take(next);
  };
}
