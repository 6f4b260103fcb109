import { Binding, Slice } from '../lib/core/kernel-codes';
import { copy, NULL } from './values/bytes';
import { readBinary } from './values/hex';
import { integerValue } from './values/integers';
import { doubleValue } from './values/read-float';

/** A double holds every integer of this many digits. */
const SAFE_DIGITS: usize = 15;

/**
 * Writes a double for each canonical cell, or NaN if it is NULL or needs another kind of parameter. The bytes of slices
 * go to `out`, and `rowStarts` gets the position there of each row and of the end.
 */
export function writeParameters(
  text: usize,
  cells: usize,
  rows: i32,
  width: i32,
  bindings: usize,
  numbers: usize,
  rowStarts: usize,
  out: usize,
): void {
  let next = out;
  for (let row = 0; row < rows; row++, rowStarts += 4) {
    store<i32>(rowStarts, next - out);
    for (let column = 0; column < width; column++, cells += 8, numbers += 8) {
      const binding = load<u8>(bindings + column) as Binding;
      let value = NaN;
      if (load<i32>(cells) !== NULL) {
        const start = text + load<i32>(cells);
        const end = text + load<i32>(cells, 4);
        if (binding <= Binding.BlobSlice) {
          const first = next;
          next =
            binding === Binding.TextSlice
              ? inline.always(copy(start, end, next))
              : readBinary(start, end, next);
          value = ((((first - out) as i64) << (Slice.LengthBits as i64)) + (next - first)) as f64;
        } else if (binding === Binding.Double) {
          value = doubleValue(start, end);
        } else if (binding === Binding.WholeNumber && end - start <= SAFE_DIGITS) {
          value = inline.always(integerValue(start, end)) as f64;
        }
      }
      store<f64>(numbers, value);
    }
  }
  store<i32>(rowStarts, next - out);
}
