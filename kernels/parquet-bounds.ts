import { PlainFormat } from '../lib/core/kernel-codes';
import { reversed } from './parquet/byte-order';
import { firstLane, VECTOR } from './values/bytes';
import { setResult } from './values/results';

// Parquet defines the order of a column's statistics on the stored values. A new bound is rare, so each loop
// branches only on that, and joins its tests with `|` and `&`.

const KEY_BYTES: u32 = 8;

/**
 * Its results are the addresses of the least and the greatest of one or more PLAIN values. It returns false if one is
 * NaN.
 */
export function findBounds(format: PlainFormat, start: usize, end: usize): bool {
  switch (format) {
    case PlainFormat.Boolean:
      return boundNumbers<u8>(start, end);
    case PlainFormat.Int32:
    case PlainFormat.Date:
      return boundNumbers<i32>(start, end);
    case PlainFormat.Float:
      return boundNumbers<f32>(start, end);
    case PlainFormat.Double:
      return boundNumbers<f64>(start, end);
    case PlainFormat.Uuid:
      return boundVectors(start, end, 0);
    case PlainFormat.BigEndian:
      return boundVectors(start, end, (1 as u64) << 63);
    case PlainFormat.Text:
    case PlainFormat.Bytes:
      return boundArrays(start, end);
    default:
      return boundNumbers<i64>(start, end);
  }
}

function found(least: usize, most: usize): bool {
  setResult(0, least);
  setResult(1, most);
  return true;
}

function boundNumbers<T extends number>(start: usize, end: usize): bool {
  let least = start;
  let most = start;
  let low = load<T>(start);
  let high = low;
  for (let at = start; at < end; at += sizeof<T>()) {
    const value = load<T>(at);
    if (value >= low && value <= high) continue;
    if (value < low) least = at;
    else if (value > high) most = at;
    else return false;
    low = load<T>(least);
    high = load<T>(most);
  }
  return found(least, most);
}

/** `signBit` is the bit of the upper half that makes a value negative, or 0. */
function boundVectors(start: usize, end: usize, signBit: u64): bool {
  let least = start;
  let most = start;
  let leastUpper = u64.MAX_VALUE;
  let leastLower = u64.MAX_VALUE;
  let mostUpper: u64 = 0;
  let mostLower: u64 = 0;
  for (let at = start; at < end; at += VECTOR) {
    const halves = inline.always(reversed(v128.load(at)));
    const upper = (i64x2.extract_lane(halves, 1) as u64) ^ signBit;
    const lower = i64x2.extract_lane(halves, 0) as u64;
    if (i32(upper < leastUpper) | (i32(upper === leastUpper) & i32(lower < leastLower))) {
      least = at;
      leastUpper = upper;
      leastLower = lower;
    }
    if (i32(upper > mostUpper) | (i32(upper === mostUpper) & i32(lower > mostLower))) {
      most = at;
      mostUpper = upper;
      mostLower = lower;
    }
  }
  return found(least, most);
}

function boundArrays(start: usize, end: usize): bool {
  let least = start;
  let most = start;
  let low = keyOf(start);
  let high = low;
  for (let at = start; at < end; at += 4 + load<u32>(at)) {
    const key = inline.always(keyOf(at));
    const isTie = i32(load<u32>(at) >= KEY_BYTES) & (i32(key === low) | i32(key === high));
    if (!(i32(key < low) | i32(key > high) | isTie)) continue;
    if (compareArrays(at, least) < 0) least = at;
    if (compareArrays(at, most) > 0) most = at;
    low = keyOf(least);
    high = keyOf(most);
  }
  return found(least, most);
}

/** An array's first seven bytes and then its length, up to eight. Arrays with different keys are in their order. */
function keyOf(array: usize): u64 {
  const length = min(load<u32>(array), KEY_BYTES) as u64;
  const bits = 8 * min<u64>(length, KEY_BYTES - 1);
  const kept = load<u64>(array, 4) & ~(u64.MAX_VALUE << bits);
  return (i64x2.extract_lane(inline.always(reversed(i64x2.splat(kept))), 0) as u64) | length;
}

/** Each array begins with its length. */
function compareArrays(a: usize, b: usize): i32 {
  const shared = min(load<u32>(a), load<u32>(b)) as usize;
  let at: usize = 0;
  let equal: usize;
  do {
    equal = firstLane(i8x16.ne(v128.load(a + at, 4), v128.load(b + at, 4)));
    at += equal;
  } while (equal === VECTOR && at < shared);
  const difference = (load<u8>(a + at, 4) as i32) - (load<u8>(b + at, 4) as i32);
  return select<i32>(difference, load<i32>(a) - load<i32>(b), at < shared);
}
