import { PlainFormat } from '../lib/core/kernel-codes';
import { firstLane, VECTOR } from './values/bytes';
import { setResult } from './values/results';

// Parquet defines the order of a column's statistics on the stored values.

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
      return boundVectors(start, end, 0x80);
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
  for (let at = start; at < end; at += sizeof<T>()) {
    const value = load<T>(at);
    if (isFloat<T>() && isNaN<f64>(value as f64)) return false;
    if (value < load<T>(least)) least = at;
    if (value > load<T>(most)) most = at;
  }
  return found(least, most);
}

/** `signBit` is the bit of the first byte that makes a value negative, or 0. */
function boundVectors(start: usize, end: usize, signBit: i32): bool {
  let least = start;
  let most = start;
  for (let at = start; at < end; at += VECTOR) {
    if (inline.always(isLessVector(at, least, signBit))) least = at;
    if (inline.always(isLessVector(most, at, signBit))) most = at;
  }
  return found(least, most);
}

function isLessVector(a: usize, b: usize, signBit: i32): bool {
  const lane = min<usize>(firstLane(i8x16.ne(v128.load(a), v128.load(b))), VECTOR - 1);
  const flipped = select<i32>(signBit, 0, lane === 0);
  return ((load<u8>(a + lane) as i32) ^ flipped) < ((load<u8>(b + lane) as i32) ^ flipped);
}

function boundArrays(start: usize, end: usize): bool {
  let least = start;
  let most = start;
  for (let at = start; at < end; at += 4 + load<u32>(at)) {
    if (inline.always(compareArrays(at, least)) < 0) least = at;
    if (inline.always(compareArrays(at, most)) > 0) most = at;
  }
  return found(least, most);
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
