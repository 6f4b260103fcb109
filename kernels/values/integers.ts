import { firstLane, MINUS, VECTOR, within, ZERO } from './bytes';

const ZEROS: u64 = 0x3030_3030_3030_3030;
const EIGHT_DIGITS: u64 = 100_000_000;

const POWERS_OF_TEN = memory.data(20 * 8, 8);
for (let at = 0, power: u64 = 1; at < 20; at++, power *= 10) store<u64>(POWERS_OF_TEN + 8 * at, power);

/** For powers up to 19. */
export function tenTo(power: i32): u64 {
  return load<u64>(POWERS_OF_TEN + 8 * power);
}

/** The address of the first byte from `start` that is not a digit, at most `end`. */
export function skipDigits(start: usize, end: usize): usize {
  let digits: usize;
  do {
    digits = firstLane(v128.not(within(v128.load(start), ZERO, 10)));
    start += digits;
  } while (digits === VECTOR && start < end);
  return min(start, end);
}

/** The value of one to eight digits. */
export function shortDigitsValue(start: usize, count: usize): u64 {
  const ones = (load<u64>(start) << (64 - 8 * (count as u64))) & 0x0f0f_0f0f_0f0f_0f0f;
  const pairs = (ones * 10 + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
  const fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
  return (fours * 10_000 + (fours >> 32)) & 0xffff_ffff;
}

/** The value of 16 lanes from 0 to 9, the first the highest. Each step joins neighbouring groups of digits. */
export function vectorValue(ones: v128): u64 {
  const pairs = i16x8.shr_u(i16x8.mul(ones, i16x8.splat(0x0a01)), 8);
  const fours = i32x4.dot_i16x8_s(pairs, i32x4.splat(0x0001_0064));
  const eights = i32x4.dot_i16x8_s(i16x8.narrow_i32x4_u(fours, fours), i32x4.splat(0x0001_2710));
  return (i32x4.extract_lane(eights, 0) as u64) * EIGHT_DIGITS + (i32x4.extract_lane(eights, 1) as u64);
}

/** The value of a run of digits, of which at most 19 follow its leading zeros. */
export function digitsValue(start: usize, end: usize): u64 {
  if (start >= end) return 0;
  const count = min(end - start, VECTOR);
  const lanes = i8x16.add(
    i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15),
    i8x16.splat((count - VECTOR) as i8),
  );
  const ones = i8x16.swizzle(v128.and(v128.load(end - count), i8x16.splat(0x0f)), lanes);
  const value = inline.always(vectorValue(ones));
  if (end - start === count) return value;
  const head = min<usize>(end - start - VECTOR, 3);
  return inline.always(shortDigitsValue(end - VECTOR - head, head)) * EIGHT_DIGITS * EIGHT_DIGITS + value;
}

/** The value of a canonical BYTE, SHORT, INT or LONG. */
export function integerValue(start: usize, end: usize): i64 {
  const isNegative = load<u8>(start) === MINUS;
  const value = inline.always(digitsValue(start + (isNegative as usize), end)) as i64;
  return select<i64>(-value, value, isNegative);
}

/** The eight digits of a number below 10^8, as a byte from 0 to 9 each, the first digit lowest. */
function splitDigits(value: u32): u64 {
  const high = value / 10_000;
  const fours = (high as u64) | (((value - high * 10_000) as u64) << 32);
  // Each multiplication and shift divides every group at once, by 100 and then by 10.
  const hundreds = ((fours * 10_486) >> 20) & 0x0000_007f_0000_007f;
  const pairs = hundreds | ((fours - hundreds * 100) << 16);
  const tens = ((pairs * 103) >> 10) & 0x000f_000f_000f_000f;
  return tens | ((pairs - tens * 10) << 8);
}

/** Writes a number as exactly `count` digits, from one to eight. Like every writer, it returns the address after them. */
export function writePadded(out: usize, value: u32, count: usize): usize {
  store<u64>(out, (inline.always(splitDigits(value)) | ZEROS) >> (64 - 8 * (count as u64)));
  return out + count;
}

function writeShort(out: usize, value: u32): usize {
  const digits = inline.always(splitDigits(value));
  const zeros = ctz(digits | ((1 as u64) << 56)) & ~7;
  store<u64>(out, (digits | ZEROS) >> zeros);
  return out + 8 - ((zeros >> 3) as usize);
}

export function writeUnsigned(out: usize, value: u64): usize {
  if (value < EIGHT_DIGITS) return inline.always(writeShort(out, value as u32));
  // Dividing 32 bits by a constant is compiled to a multiplication, and dividing 64 bits may not be.
  const upper = value <= u32.MAX_VALUE ? (((value as u32) / 100_000_000) as u64) : overEightDigits(value);
  if (upper < EIGHT_DIGITS) out = inline.always(writeShort(out, upper as u32));
  else {
    const top = overEightDigits(upper);
    out = writePadded(writeShort(out, top as u32), (upper - top * EIGHT_DIGITS) as u32, 8);
  }
  return inline.always(writePadded(out, (value - upper * EIGHT_DIGITS) as u32, 8));
}

export function overTen(value: u64): u64 {
  return inline.always(multiplyHigh(value, 0xcccc_cccc_cccc_cccd)) >> 3;
}

function overEightDigits(value: u64): u64 {
  return inline.always(multiplyHigh(value, 0xabcc_7711_8461_cefd)) >> 26;
}

export function writeInteger(out: usize, value: i64): usize {
  store<u8>(out, MINUS);
  return writeUnsigned(out + ((value < 0) as usize), select<i64>(-value, value, value < 0) as u64);
}

/** The upper 64 bits of a product. */
export function multiplyHigh(a: u64, b: u64): u64 {
  const aLow = a & 0xffff_ffff;
  const bLow = b & 0xffff_ffff;
  const first = (a >> 32) * bLow + ((aLow * bLow) >> 32);
  const second = aLow * (b >> 32) + (first & 0xffff_ffff);
  return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}
