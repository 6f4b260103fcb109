import { MINUS, PLUS, POINT, writeDigits, writeUtf8, ZERO } from '../ascii.js';
import { binaryExponent, powerOfTen, powerOfTwo, scalingError } from './scaling.js';
import { doubleText, floatText } from './text.js';

// Writes the canonical text of floats without making a string. The value is scaled to a whole number of 9 or 17 digits,
// and rounded to the coarsest multiple of ten that still reads back. Close calls are left to `text.ts`.

/** The longest canonical text of a float. */
export const MAX_FLOAT_BYTES = 25;

const LETTER_E = 0x65;
const LOG10_OF_2 = Math.log10(2);
/** In units of the last digit, and far more than the error of the scaling. */
const MARGIN = 1e-5;
/** A FLOAT times a power of ten up to this one is an exact double. */
const MAX_EXACT_POWER = 12;
/** `String` uses an exponent where the point would come after more digits, or after more leading zeros. */
const MAX_WHOLE_DIGITS = 21;
export const MAX_LEADING_ZEROS = 5;

const HALF_DIGITS = 9;
const digits = new Uint8Array(2 * HALF_DIGITS);

/** Returns the offset after the text. */
export function writeDouble(bytes: Buffer, at: number, signed: number): number {
  const value = Math.abs(signed);
  if (value >= 1e-200 && value <= 1e200) {
    const exponent = binaryExponent(value);
    const power = 16 - decimalExponent(value, exponent);
    const factor = powerOfTen(power);
    const upper = Math.floor(value * factor * 1e-9);
    const lower = value * factor - upper * 1e9 + scalingError(value, power);
    const rounded = shortest(
      lower,
      powerOfTwo(exponent - 53) * factor,
      value === powerOfTwo(exponent),
      100,
      MARGIN,
    );
    if (!Number.isNaN(rounded)) return writeScaled(bytes, at, signed < 0, upper, rounded, power);
  }
  return at + writeUtf8(doubleText(signed), bytes, at);
}

/** Returns the offset after the text. */
export function writeFloat(bytes: Buffer, at: number, signed: number): number {
  const value = Math.abs(signed);
  if (value >= 2 ** -126 && value < Infinity) {
    const exponent = binaryExponent(value);
    const power = 8 - decimalExponent(value, exponent);
    const factor = powerOfTen(power);
    // Where the product is exact, a tie is a true one, and is rounded up.
    const tieMargin = power >= 0 && power <= MAX_EXACT_POWER ? 0 : MARGIN;
    const reach = powerOfTwo(exponent - 24) * factor;
    const rounded = shortest(value * factor, reach, value === powerOfTwo(exponent), 1000, tieMargin);
    if (!Number.isNaN(rounded)) return writeScaled(bytes, at, signed < 0, 0, rounded, power);
  }
  return at + writeUtf8(floatText(signed), bytes, at);
}

/** The power of ten at or below the value. Next to such a power it may be off by one, which does no harm. */
function decimalExponent(value: number, exponent: number): number {
  const least = Math.floor(exponent * LOG10_OF_2);
  return value >= powerOfTen(least + 1) ? least + 1 : least;
}

/**
 * The roundest number within `reach` of `scaled`, or NaN for a close call. At most one multiple of `coarsest` is in
 * reach. Below a power of two the next float is half as far.
 */
function shortest(
  scaled: number,
  reach: number,
  isPowerOfTwo: boolean,
  coarsest: number,
  tieMargin: number,
): number {
  for (let step = coarsest; step >= 1; step /= 10) {
    const below = Math.floor(scaled / step) * step;
    const isUp = scaled - below >= step / 2;
    const distance = isUp ? below + step - scaled : scaled - below;
    const limit = isPowerOfTwo && !isUp ? reach / 2 : reach;
    if (distance < limit - MARGIN)
      return Math.abs(distance - step / 2) < tieMargin ? Number.NaN : isUp ? below + step : below;
    if (distance <= limit + MARGIN || isPowerOfTwo) break;
  }
  return Number.NaN;
}

/** Writes `(upper * 10^9 + lower) / 10^power` as `String` would. `lower` may be a little out of its range. */
function writeScaled(
  bytes: Buffer,
  start: number,
  negative: boolean,
  upper: number,
  lower: number,
  power: number,
): number {
  const carry = lower < 0 ? -1 : lower >= 1e9 ? 1 : 0;
  let first = HALF_DIGITS;
  let end = digits.length;
  let low = (lower - carry * 1e9) | 0;
  for (let index = end - 1; index >= HALF_DIGITS; index--, low = (low / 10) | 0)
    digits[index] = ZERO + (low % 10);
  for (let high = (upper + carry) | 0; high > 0; high = (high / 10) | 0) digits[--first] = ZERO + (high % 10);
  while (digits[first] === ZERO) first++;
  const whole = end - first - power;
  while (digits[end - 1] === ZERO) end--;

  let at = start;
  if (negative) bytes[at++] = MINUS;
  const hasExponent = whole > MAX_WHOLE_DIGITS || whole < -MAX_LEADING_ZEROS;
  const point = first + (hasExponent ? 1 : whole);
  if (point <= first) bytes[at++] = ZERO;
  for (let index = first; index < point; index++) bytes[at++] = index < end ? digits[index]! : ZERO;
  if (point < end) bytes[at++] = POINT;
  for (let index = point; index < end; index++) bytes[at++] = index < first ? ZERO : digits[index]!;
  if (!hasExponent) return at;
  bytes[at] = LETTER_E;
  bytes[at + 1] = whole > 0 ? PLUS : MINUS;
  return writeDigits(bytes, at + 2, Math.abs(whole - 1), 1);
}
