import { BACKSLASH, CR, equalTo, firstLane, LF, NULL, TAB, VECTOR } from './values/bytes';

/** `\N`, as a little-endian number. */
const NULL_WORD: u16 = 0x4e_5c;

/** Writes rows with tabs between the cells and backslashes for escapes, and returns the address after them. */
export function writeTabSeparated(text: usize, cells: usize, rows: i32, width: i32, out: usize): usize {
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < width; column++, cells += 8) {
      const start = load<i32>(cells);
      store<u16>(out, NULL_WORD);
      out =
        start === NULL ? out + 2 : inline.always(writeEscaped(text + start, text + load<i32>(cells, 4), out));
      store<u8>(out++, TAB);
    }
    store<u8>(out - 1, LF);
  }
  return out;
}

function writeEscaped(from: usize, end: usize, out: usize): usize {
  for (;;) {
    const vector = v128.load(from);
    v128.store(out, vector);
    const breaks = v128.or(equalTo(vector, LF), equalTo(vector, CR));
    const plain = firstLane(v128.or(breaks, v128.or(equalTo(vector, TAB), equalTo(vector, BACKSLASH))));
    from += plain;
    out += plain;
    if (from >= end) break;
    if (plain === VECTOR) continue;
    const byte = load<u8>(from++);
    store<u8>(out, BACKSLASH);
    store<u8>(out, byte === TAB ? 0x74 : byte === LF ? 0x6e : byte === CR ? 0x72 : byte, 1);
    out += 2;
  }
  return out - (from - end);
}
