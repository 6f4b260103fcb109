import { LETTER_E, MINUS, PLUS, POINT, writeWord, ZERO } from './bytes';
import { multiplyHigh, overTen, writeUnsigned } from './integers';
import { binaryExponentOf, lowerBits, MOST_EXACT_POWER, upperBits } from './powers';

// Writes the canonical text of floats by Giulietti's method, Schubfach. A float and the ends of its rounding interval
// are scaled so that the interval holds at least one whole number, and at most one multiple of ten.

/** JavaScript uses an exponent where the point would come after more digits, or after more leading zeros. */
const MOST_WHOLE_DIGITS = 21;
export const MOST_LEADING_ZEROS = 5;

export function writeDouble(out: usize, value: f64): usize {
  if (value === 0 || !isFinite(value)) return writeSpecial(out, value);
  const bits = reinterpret<u64>(value);
  store<u8>(out, MINUS);
  return writeShortest(
    out + ((bits >> 63) as usize),
    (bits << 12) >> 12,
    ((bits >> 52) as i32) & 0x7ff,
    false,
  );
}

export function writeFloat(out: usize, value: f32): usize {
  if (value === 0 || !isFinite(value)) return writeSpecial(out, value as f64);
  const bits = reinterpret<u32>(value);
  store<u8>(out, MINUS);
  return writeShortest(out + (bits >> 31), (bits & 0x7f_ffff) as u64, ((bits >> 23) as i32) & 0xff, true);
}

function writeSpecial(out: usize, value: f64): usize {
  if (isNaN(value)) return writeWord(out, 'NaN');
  if (reinterpret<i64>(value) < 0) store<u8>(out++, MINUS);
  return writeWord(out, value === 0 ? '0' : 'Infinity');
}

function writeShortest(out: usize, fraction: u64, biased: i32, isSingle: bool): usize {
  const significand = biased === 0 ? fraction : fraction | ((1 as u64) << (isSingle ? 23 : 52));
  const exponent = max(biased, 1) - (isSingle ? 150 : 1075);
  // Below a power of two the next float is half as far.
  const isUneven = fraction === 0 && biased > 1;
  const power = (exponent * 1_262_611 - (isUneven ? 524_031 : 0)) >> 22;
  const shift = (exponent + binaryExponentOf(-power) + 1) as u64;
  const upper = upperBits(-power);
  const lower = lowerBits(-power) + ((power > 0 || power < -MOST_EXACT_POWER) as u64);

  // In quarters of the last digit. An end of the interval reads back only if the significand is even.
  const quarters = significand << 2;
  const isOdd = significand & 1;
  const least = inline.always(scale((quarters - 2 + (isUneven as u64)) << shift, upper, lower)) + isOdd;
  const most = inline.always(scale((quarters + 2) << shift, upper, lower)) - isOdd;
  const scaled = inline.always(scale(quarters << shift, upper, lower));

  const below = scaled >> 2;
  const tens = inline.always(overTen(below));
  const hasTenBelow = least <= 40 * tens;
  const hasTenAbove = 40 * tens + 40 <= most;
  // A tie between the digits of a FLOAT goes up, as in `toPrecision`, and one of a DOUBLE to the even digit.
  const isAboveNearer = (scaled & 3) + (isSingle ? 1 : below & 1) > 2;
  const isUp = i32(4 * below + 4 <= most) & (i32(least > 4 * below) | i32(isAboveNearer));
  const isRound = i32(below >= 10) & i32(hasTenBelow !== hasTenAbove);
  const digits = select<u64>(tens + (hasTenAbove as u64), below + (isUp as u64), isRound !== 0);
  return writeDigitsAsFloat(out, digits, power + isRound);
}

/** The whole part of a product with 128 bits of fraction. It is made odd if it is not exact. */
function scale(value: u64, upper: u64, lower: u64): u64 {
  const carried = inline.always(multiplyHigh(value, lower));
  const fraction = value * upper + carried;
  return (
    (inline.always(multiplyHigh(value, upper)) + ((fraction < carried) as u64)) | ((fraction > 1) as u64)
  );
}

/** Writes `digits * 10^power`, which is not zero and has at most 17 digits, as JavaScript's `String` would. */
export function writeDigitsAsFloat(out: usize, digits: u64, power: i32): usize {
  let end = writeUnsigned(out, digits);
  const whole = ((end - out) as i32) + power;
  while (load<u8>(end - 1) === ZERO) end--;
  if (whole > MOST_WHOLE_DIGITS || whole < -MOST_LEADING_ZEROS) {
    if (end > out + 1) end = insertPoint(out + 1, end);
    store<u8>(end, LETTER_E);
    store<u8>(end, whole > 0 ? PLUS : MINUS, 1);
    return writeUnsigned(end + 2, abs(whole - 1) as u64);
  }
  if (whole <= 0) {
    const head = v128.load(out);
    const tail = load<u8>(out, 16);
    store<u64>(out, 0x3030_3030_3030_2e30);
    v128.store(out + 2 - whole, head);
    store<u8>(out + 2 - whole, tail, 16);
    return end + 2 - whole;
  }
  if (out + whole < end) return insertPoint(out + whole, end);
  while (end < out + whole) store<u8>(end++, ZERO);
  return end;
}

function insertPoint(at: usize, end: usize): usize {
  v128.store(at + 1, v128.load(at));
  store<u8>(at, POINT);
  return end + 1;
}
