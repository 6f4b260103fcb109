import { MINUS, POINT, VECTOR, ZERO } from '../values/bytes';
import { writePadded, writeUnsigned } from '../values/integers';

/** No text has this address. */
export const OUT_OF_RANGE: usize = 0;

/** Holds the thousand digits of the widest decimal. */
const MAX_DECIMAL_BYTES: usize = 416;
const EIGHT_DIGITS: u64 = 100_000_000;

/** A long number's 32-bit limbs, lowest first, and the groups of eight digits that are divided off it. */
const LIMBS = memory.data(416 + 8, 8);
const GROUPS = memory.data(4 * 128, 8);

/** Writes an integer divided by ten to the `scale`. */
export function writeScaled(out: usize, value: i64, scale: i32): usize {
  store<u8>(out, MINUS);
  out += usize(value < 0);
  const end = writeUnsigned(out, select<i64>(-value, value, value < 0) as u64);
  return scale === 0 ? end : withPoint(out, end, scale as usize);
}

/** Puts a point before the last `scale` of the digits from `start` to `end`, with the zeros that it needs. */
function withPoint(start: usize, end: usize, scale: usize): usize {
  const digits = end - start;
  if (digits > scale) {
    moveUp(end - scale, scale, 1);
    store<u8>(end - scale, POINT);
    return end + 1;
  }
  const added = scale - digits + 2;
  moveUp(start, digits, added);
  for (let at: usize = 0; at < added; at++) store<u8>(start + at, at === 1 ? POINT : ZERO);
  return end + added;
}

function moveUp(start: usize, length: usize, by: usize): void {
  if (length <= VECTOR) v128.store(start + by, v128.load(start));
  else memory.copy(start + by, start, length);
}

/** Writes a big-endian integer of any length, divided by ten to the `scale`. */
export function writeBigEndian(out: usize, start: usize, end: usize, scale: i32): usize {
  const length = end - start;
  if (length > MAX_DECIMAL_BYTES) return OUT_OF_RANGE;
  if (length === 0) return writeScaled(out, 0, scale);
  if (length <= 8) return writeScaled(out, bswap(load<i64>(start)) >> (64 - 8 * (length as i64)), scale);

  // Two limbs at a time, a negative number is made positive by inverting it and adding one.
  const sign = ((load<i8>(start) as i64) >> 63) as u64;
  let carry = sign & 1;
  let top = LIMBS;
  for (let left = length as i64; left > 0; left -= 8, top += 8) {
    const bytes = bswap(load<i64>(start + (max<i64>(left - 8, 0) as usize))) >> (8 * max<i64>(8 - left, 0));
    const word = ((bytes as u64) ^ sign) + carry;
    carry &= u64(word === 0);
    store<u64>(top, word);
  }
  let group = GROUPS;
  while (top > LIMBS + 8) {
    if (load<u32>(top - 4) === 0) top -= 4;
    else {
      store<u32>(group, divideLimbs(top));
      group += 4;
    }
  }
  store<u8>(out, MINUS);
  out += (sign & 1) as usize;
  let last = writeUnsigned(out, load<u64>(LIMBS));
  for (; group > GROUPS; group -= 4) last = writePadded(last, load<u32>(group - 4), 8);
  return scale === 0 ? last : withPoint(out, last, scale as usize);
}

/** Divides the limbs below `top` by 10^8, and returns the remainder. */
function divideLimbs(top: usize): u32 {
  let rest: u64 = 0;
  for (; top > LIMBS; top -= 4) {
    const part = (rest << 32) | (load<u32>(top - 4) as u64);
    const quotient = part / EIGHT_DIGITS;
    store<u32>(top - 4, quotient as u32);
    rest = part - quotient * EIGHT_DIGITS;
  }
  return rest as u32;
}
