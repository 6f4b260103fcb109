import { BACKSLASH, CR, equalTo, firstLane, LF, NULL, TAB, VECTOR } from './values/bytes';
import { setResult } from './values/results';

const LETTER_N: u8 = 0x4e;
const MESSAGE_HEADER: usize = 5;

/**
 * Copies the cells of COPY's text format to `text` without their escapes, and gives their offsets, until the rows end
 * at `limit` or the offsets at `cellsLimit`. The results are the addresses reached in the rows, text and offsets.
 */
export function scanTextRows(
  from: usize,
  limit: usize,
  unescaped: usize,
  text: usize,
  cells: usize,
  cellsLimit: usize,
): void {
  let out = text;
  for (; from < limit && cells < cellsLimit; from++, cells += 8) {
    // CRs have replaced the header of a message.
    if (load<u8>(from) === CR) from += MESSAGE_HEADER;
    let start = (out - text) as i32;
    for (;;) {
      const vector = v128.load(from);
      v128.store(out, vector);
      const ends = v128.or(equalTo(vector, TAB), equalTo(vector, LF));
      const plain = firstLane(v128.or(ends, equalTo(vector, BACKSLASH)));
      from += plain;
      out += plain;
      if (plain === VECTOR) continue;
      if (load<u8>(from) !== BACKSLASH) break;
      const letter = load<u8>(from, 1);
      from += 2;
      // \N is NULL, and always a whole cell.
      if (letter === LETTER_N) start = NULL;
      else store<u8>(out++, load<u8>(unescaped + letter));
    }
    store<i32>(cells, start);
    store<i32>(cells, out - text, 4);
  }
  setResult(0, from);
  setResult(1, out);
  setResult(2, cells);
}
