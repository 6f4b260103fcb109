import { equalTo, LETTER_E, LOWER_CASE, MINUS, PLUS, POINT, VECTOR, ZERO } from './bytes';
import { digitsValue, multiplyHigh, skipDigits, tenTo, vectorValue } from './integers';
import { binaryExponentOf, LEAST_POWER, lowerBits, MOST_POWER, upperBits } from './powers';

// Reads floats by the method of Eisel and Lemire: the digits times 128 bits of a power of ten decide the nearest float,
// unless the product is nearly half-way between two.

/** JavaScript's own conversion, for what is declined here. */
declare function parseSlowly(start: usize, length: usize, isSingle: bool): f64;

const MOST_DIGITS: usize = 19;

/** What `parseNumber` found: `digits * 10^power`, with a sign. */
export let isNegative = false;
export let digits: u64 = 0;
export let power: i32 = 0;
export let hasExponent = false;

/** What `roundNumber` found: the nearest float without its sign, its significand, and the number's distance above it in units of that. */
export let nearest: f64 = 0;
export let significand: f64 = 0;
export let error: f64 = 0;

/** Takes an optional sign, up to 19 significant digits with an optional point, and an optional exponent. */
export function parseNumber(start: usize, end: usize): bool {
  const sign = load<u8>(start);
  isNegative = sign === MINUS;
  const first = start + ((i32(sign === MINUS) | i32(sign === PLUS)) as usize);
  if (first >= end) return false;
  if (end - first <= VECTOR && inline.always(parseShort(first, end))) return true;
  const point = inline.always(skipDigits(first, end));
  const hasPoint = point < end && load<u8>(point) === POINT;
  const last = hasPoint ? inline.always(skipDigits(point + 1, end)) : point;
  const places = hasPoint ? last - point - 1 : 0;
  const count = point - first + places;
  if (count === 0 || (count > MOST_DIGITS && count - leadingZeros(first, last) > MOST_DIGITS)) return false;

  digits = inline.always(digitsValue(first, point));
  if (places > 0) {
    digits *= tenTo(min(places, MOST_DIGITS) as i32);
    digits += inline.always(digitsValue(point + 1, last));
  }
  power = -(places as i32);
  hasExponent = last < end;
  return !hasExponent || parseExponent(last, end);
}

/** Takes up to 16 digits and points, of which one at most is a point, with no branch that depends on their number. */
function parseShort(first: usize, end: usize): bool {
  const length = (end - first) as i32;
  const values = i8x16.sub(v128.load(first), i8x16.splat(ZERO));
  const others = i8x16.bitmask(i8x16.gt_u(values, i8x16.splat(9))) & ((1 << length) - 1);
  const points = i8x16.bitmask(equalTo(v128.load(first), POINT));
  const count = length - popcnt(others);
  if ((i32(count < length - 1) | i32(count === 0) | (others & ~points)) !== 0) return false;
  const point = ctz(others | (1 << length));
  // The digits move to the end of the vector, and those after the point one lane less.
  const lanes = i8x16.add(
    i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15),
    i8x16.splat((count - 16) as i8),
  );
  digits = inline.always(
    vectorValue(i8x16.swizzle(values, i8x16.sub(lanes, i8x16.ge_s(lanes, i8x16.splat(point as i8))))),
  );
  power = point - count;
  hasExponent = false;
  return true;
}

function leadingZeros(start: usize, end: usize): usize {
  let zeros: usize = 0;
  for (let at = start; at < end && load<u8>(at) <= ZERO; at++) zeros += (load<u8>(at) === ZERO) as usize;
  return zeros;
}

function parseExponent(start: usize, end: usize): bool {
  const sign = load<u8>(start, 1);
  const first = start + (sign === MINUS || sign === PLUS ? 2 : 1);
  if ((load<u8>(start) | LOWER_CASE) !== LETTER_E || first >= end) return false;
  if (end - first > 4 || skipDigits(first, end) < end) return false;
  power += (sign === MINUS ? -1 : 1) * (digitsValue(first, end) as i32);
  return true;
}

/** Rounds the parsed number, which is not zero. It declines near a tie, and outside the normal floats. */
export function roundNumber(isSingle: bool): bool {
  if (power < LEAST_POWER || power > MOST_POWER) return false;
  const zeros = clz(digits);
  const factor = digits << zeros;
  const carried = inline.always(multiplyHigh(factor, lowerBits(power)));
  const low = factor * upperBits(power) + carried;
  const high = inline.always(multiplyHigh(factor, upperBits(power))) + ((low < carried) as u64);

  const bits: u64 = isSingle ? 24 : 53;
  const dropped = 63 + (high >> 63) - bits;
  const fraction = (high << (64 - dropped)) | (low >> dropped);
  // The true fraction is at most one more than this one.
  if (fraction - (i64.MAX_VALUE as u64) <= 1) return false;
  const exponent = binaryExponentOf(power) + 1 - (zeros as i32) + ((dropped + bits - 1) as i32);
  if (isSingle ? exponent < -126 || exponent > 126 : exponent < -1022 || exponent > 1022) return false;

  const rounded = (high >> dropped) + (fraction >> 63);
  // The leading bit adds one to the exponent, and so does a carry out of the rounding.
  nearest = reinterpret<f64>((((exponent + 1022) as u64) << 52) + (rounded << (53 - bits)));
  const lastBit = rounded >> bits === 0 ? 1.0 : 0.5;
  significand = (rounded as i64 as f64) * lastBit;
  error = (fraction as i64 as f64) * (lastBit / 18_446_744_073_709_551_616.0);
  return true;
}

/** Whether `parsedValue` has the nearest float. */
export function parseFloat(start: usize, end: usize, isSingle: bool): bool {
  return parseNumber(start, end) && (digits === 0 || roundNumber(isSingle));
}

export function parsedValue(): f64 {
  const bits = select<u64>(reinterpret<u64>(nearest), 0, digits !== 0);
  return reinterpret<f64>(bits | ((isNegative as u64) << 63));
}

function valueOf(start: usize, end: usize, isSingle: bool): f64 {
  return inline.always(parseFloat(start, end, isSingle))
    ? parsedValue()
    : parseSlowly(start, end - start, isSingle);
}

/** The value of a canonical DOUBLE. */
export function doubleValue(start: usize, end: usize): f64 {
  return valueOf(start, end, false);
}

/** The value of a canonical FLOAT. */
export function floatValue(start: usize, end: usize): f32 {
  return valueOf(start, end, true) as f32;
}
