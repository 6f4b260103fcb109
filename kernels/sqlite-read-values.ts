import { StoredForm, StoredKind } from '../lib/core/kernel-codes';
import { BACKSLASH, LOWER_CASE, NULL, POINT, VECTOR, ZERO } from './values/bytes';
import { LETTER_X } from './values/hex';
import { writeInteger } from './values/integers';
import { setResult } from './values/results';
import { writeDouble } from './values/write-float';

/**
 * Makes cells of SQLite's values, and returns the address after their text. `text` has the texts one after another,
 * and their `kinds` are their lengths in UTF-16. The result is the count of numbers with an exponent, which it cannot pad.
 */
export function writeStoredValues(
  kinds: usize,
  numbers: usize,
  rows: i32,
  width: i32,
  forms: usize,
  text: usize,
  textBytes: usize,
  isAscii: bool,
  cells: usize,
): usize {
  let next = text;
  let out = text + textBytes;
  let unpadded = 0;
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < width; column++, kinds += 4, numbers += 8, cells += 8) {
      const kind = load<i32>(kinds);
      if (kind === StoredKind.Null) {
        store<i32>(cells, NULL);
        continue;
      }
      const form = load<i32>(forms + 4 * column);
      if (kind >= 0 && form !== StoredForm.Hex) {
        store<i32>(cells, next - text);
        next = isAscii ? next + kind : skipUnits(next, kind);
        store<i32>(cells, next - text, 4);
        continue;
      }
      const start = out;
      if (kind >= 0) {
        out = writeHex(out, next, kind);
        next += kind;
      } else if (kind === StoredKind.Integer) {
        out = inline.always(writeInteger(out, load<i64>(numbers)));
        if (form > 0) out = pad(start, out, form);
      } else if (form <= 0) {
        out = writeDouble(out, load<f64>(numbers));
      } else {
        // A decimal has no negative zero.
        const value = load<f64>(numbers);
        out = writeDouble(out, value === 0 ? 0 : value);
        if (value === 0 || (abs(value) >= 1e-6 && abs(value) < 1e21)) out = pad(start, out, form);
        else unpadded++;
      }
      store<i32>(cells, start - text);
      store<i32>(cells, out - text, 4);
    }
  }
  setResult(0, unpadded);
  return out;
}

/** The address after as much UTF-8 as makes so many units of UTF-16. */
function skipUnits(at: usize, units: i32): usize {
  while (units > 0) {
    const ascii = min(ctz(i8x16.bitmask(v128.load(at)) | 0x10000), units);
    at += ascii;
    units -= ascii;
    for (let byte: u32; units > 0 && (byte = load<u8>(at)) >= 0x80;) {
      at += 2 + u32(byte >= 0xe0) + u32(byte >= 0xf0);
      units -= 1 + i32(byte >= 0xf0);
    }
  }
  return at;
}

function writeHex(out: usize, digits: usize, length: usize): usize {
  store<u8>(out, BACKSLASH);
  store<u8>(out, LETTER_X, 1);
  for (let at: usize = 0; at < length; at += VECTOR)
    v128.store(out + at, v128.or(v128.load(digits + at), i8x16.splat(LOWER_CASE as i8)), 2);
  return out + 2 + length;
}

function pad(start: usize, end: usize, places: i32): usize {
  let point = start;
  while (point < end && load<u8>(point) !== POINT) point++;
  if (point === end) store<u8>(end++, POINT);
  while (end <= point + places) store<u8>(end++, ZERO);
  return end;
}
