import { CR, equalTo, firstLane, LF, QUOTE, VECTOR } from './values/bytes';
import { setResult } from './values/results';

/** A bit for each of 64 bytes that is a delimiter, a quote or a line break. */
function marksAt(block: usize, delimiters: v128): u64 {
  return (
    inline.always(marksIn(v128.load(block), delimiters)) |
    (inline.always(marksIn(v128.load(block, 16), delimiters)) << 16) |
    (inline.always(marksIn(v128.load(block, 32), delimiters)) << 32) |
    (inline.always(marksIn(v128.load(block, 48), delimiters)) << 48)
  );
}

function marksIn(vector: v128, delimiters: v128): u64 {
  const breaks = v128.or(equalTo(vector, LF), equalTo(vector, CR));
  return i8x16.bitmask(v128.or(breaks, v128.or(i8x16.eq(vector, delimiters), equalTo(vector, QUOTE)))) as u64;
}

/** The end of the cells that have been copied without their doubled quotes. */
let copied: usize = 0;
/** The line breaks inside the quotes of the current record. */
let quotedBreaks = 0;
/** What `skipQuoted` found in the last cell, and where its copy ends. */
let hasDoubledQuotes = false;
let copyEnd: usize = 0;

/**
 * Returns the address after the closing quote, or zero if the text ends first. It copies the cell to `copied` as it
 * goes, in case that has doubled quotes.
 */
function skipQuoted(from: usize, limit: usize): usize {
  let out = copied;
  hasDoubledQuotes = false;
  for (from++; ;) {
    const vector = v128.load(from);
    v128.store(out, vector);
    const plain = firstLane(
      v128.or(equalTo(vector, QUOTE), v128.or(equalTo(vector, LF), equalTo(vector, CR))),
    );
    from += plain;
    out += plain;
    if (plain === VECTOR) continue;
    if (from >= limit) return 0;
    const byte = load<u8>(from++);
    if (byte !== QUOTE) quotedBreaks += i32(byte === LF || load<u8>(from) !== LF);
    else if (load<u8>(from) !== QUOTE) break;
    else {
      hasDoubledQuotes = true;
      from++;
    }
    out++;
  }
  copyEnd = out;
  return from;
}

/**
 * Finds the cells of the whole records in `size` bytes of CSV, which an LF follows. Cells with doubled quotes are
 * copied to after that. The results are listed in `scanRecords`.
 */
export function scanCsv(
  text: usize,
  size: usize,
  isFinal: bool,
  delimiter: u8,
  width: i32,
  mostRows: i32,
  empty: i32,
  skipsBlankLines: bool,
  firstLine: f64,
  cells: usize,
  lines: usize,
  spans: usize,
  fieldCounts: usize,
  irregular: usize,
): void {
  const delimiters = i8x16.splat(delimiter as i8);
  const limit = text + size;
  let rest = text;
  let rows = 0;
  let lineCount = 0;
  let misfits = 0;
  let irregularCount = 0;
  copied = limit + 1 + VECTOR;
  let used = copied;
  let block = text;
  let marks = marksAt(block, delimiters);

  while (rest < limit && rows < mostRows) {
    const rowCells = cells + 8 * width * rows;
    let at = rest;
    let fields = 0;
    let rowIrregular = irregularCount;
    quotedBreaks = 0;
    for (;;) {
      let start = (at - text) as i32;
      let closed: usize = 0;
      if (load<u8>(at) === QUOTE) {
        if ((closed = inline.always(skipQuoted(at, limit))) === 0) {
          at = 0;
          break;
        }
        if (closed - block < 64) marks &= (-1 as u64) << ((closed - block) as u64);
        else marks = inline.always(marksAt((block = closed), delimiters));
      }
      // A quote that does not open the cell is text.
      do {
        while (marks === 0) marks = inline.always(marksAt((block += 64), delimiters));
        at = block + (ctz(marks) as usize);
        marks &= marks - 1;
      } while (load<u8>(at) === QUOTE);

      if (fields < width) {
        let end = (at - text) as i32;
        if (closed === 0) {
          const isEmpty = start === end;
          start = select<i32>(empty, start, isEmpty);
          end = select<i32>(empty, end, isEmpty);
        } else if (closed !== at) store<i32>(irregular + 4 * rowIrregular++, 2 * (width * rows + fields));
        else if (hasDoubledQuotes) {
          start = (copied - text) as i32;
          end = ((copied = copyEnd) - text) as i32;
        } else {
          start++;
          end--;
        }
        store<i32>(rowCells + 8 * fields, start);
        store<i32>(rowCells + 8 * fields, end, 4);
      }
      fields++;
      if (load<u8>(at) !== delimiter) break;
      at++;
    }

    // A CR at the very end may be half of a CRLF.
    if (at === 0 || (!isFinal && at + ((load<u8>(at) === CR) as usize) >= limit)) break;
    if (at > rest || !skipsBlankLines) {
      misfits += i32(fields !== width);
      store<i32>(fieldCounts + 4 * rows, fields);
      store<f64>(lines + 8 * rows, firstLine + lineCount);
      store<i32>(spans + 8 * rows, rest - text);
      store<i32>(spans + 8 * rows, at - text, 4);
      rows++;
    }
    irregularCount = rowIrregular;
    used = copied;
    lineCount += 1 + quotedBreaks;
    if (load<u8>(at) === CR && load<u8>(at, 1) === LF) {
      at++;
      if (marks === 0) marks = marksAt((block += 64), delimiters);
      marks &= marks - 1;
    }
    rest = min(at + 1, limit);
  }
  setResult(0, rows);
  setResult(1, rest - text);
  setResult(2, lineCount);
  setResult(3, used - text);
  setResult(4, misfits);
  setResult(5, irregularCount);
}
