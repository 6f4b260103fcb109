import { copy, CR, equalTo, firstLane, LF, NULL, QUOTE, VECTOR } from './values/bytes';

/**
 * Writes rows as CSV, and returns the address after them. It quotes empty text, text with a delimiter, quote or line
 * break, and a cell whose end has its top bit set.
 */
export function writeRecords(
  text: usize,
  cells: usize,
  rows: i32,
  width: i32,
  delimiter: u8,
  nullWord: usize,
  nullLength: usize,
  lineEnd: u16,
  lineEndLength: usize,
  out: usize,
): usize {
  const delimiters = i8x16.splat(delimiter as i8);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < width; column++, cells += 8) {
      const start = load<i32>(cells);
      const end = load<i32>(cells, 4);
      if (start === NULL) out = inline.always(copy(nullWord, nullWord + nullLength, out));
      else if (end > start && inline.always(copyIfBare(text + start, end - start, out, delimiters)))
        out += end - start;
      else out = writeQuoted(text + start, text + (end & i32.MAX_VALUE), out);
      store<u8>(out++, delimiter);
    }
    if (width > 0) out--;
    store<u16>(out, lineEnd);
    out += lineEndLength;
  }
  return out;
}

function copyIfBare(start: usize, length: usize, out: usize, delimiters: v128): bool {
  let at: usize = 0;
  let plain: usize;
  do {
    const vector = v128.load(start + at);
    v128.store(out + at, vector);
    const breaks = v128.or(equalTo(vector, LF), equalTo(vector, CR));
    plain = firstLane(v128.or(breaks, v128.or(i8x16.eq(vector, delimiters), equalTo(vector, QUOTE))));
    at += plain;
  } while (at < length && plain === VECTOR);
  return at >= length;
}

function writeQuoted(from: usize, end: usize, out: usize): usize {
  store<u8>(out++, QUOTE);
  for (;;) {
    const vector = v128.load(from);
    v128.store(out, vector);
    const plain = firstLane(equalTo(vector, QUOTE));
    from += plain;
    out += plain;
    if (from >= end) break;
    if (plain === VECTOR) continue;
    store<u8>(out, QUOTE, 1);
    from += 1;
    out += 2;
  }
  out -= from - end;
  store<u8>(out, QUOTE);
  return out + 1;
}
