import { digitsValue, MINUS, PLUS, POINT, skipDigits, ZERO } from '../ascii.js';
import { SAFE_DIGITS } from '../numbers.js';
import { binaryExponent, MAX_POWER, powerOfTen, powerOfTwo, scalingError } from './scaling.js';
import { isHalfWay, nearestFloat } from './text.js';

const LETTER_E = 0x65;
const LOWER_CASE = 0x20;
const MAX_DIGITS = 19;
/** A decision that is closer than this share of its threshold is left to the slow conversion. */
const MARGIN = 1e-6;

/**
 * Reads a decimal number from bytes, and finds the nearest double without making a string. One instance is reused.
 * It declines what is rare, such as twenty digits or a value half-way between two doubles, and callers then use `Number`.
 */
export class FloatReader {
  negative = false;
  /** The double nearest to the number without its sign. */
  value = 0;
  /** The number minus `value`. */
  private error = 0;
  /** The digits as a whole number, which is `head` followed by `tailDigits` digits of `tail`. */
  private head = 0;
  private tail = 0;
  private tailDigits = 0;
  /** The power of ten of the last digit. */
  private power = 0;
  private trailingZeros = 0;
  private lastDigit = 0;

  /** Takes an optional sign, digits with an optional point, and an optional exponent. False if it declines. */
  read(bytes: Buffer, start: number, end: number): boolean {
    this.negative = bytes[start] === MINUS;
    const first = this.negative || bytes[start] === PLUS ? start + 1 : start;
    let at = first;
    let point = -1;
    let head = 0;
    let tail = 0;
    let tailDigits = 0;
    for (; at < end; at++) {
      const digit = bytes[at]! - ZERO;
      if (digit >= 0 && digit <= 9) {
        if (head < 1e14) head = head * 10 + digit;
        else if (++tailDigits > MAX_DIGITS - SAFE_DIGITS) return false;
        else tail = tail * 10 + digit;
      } else if (digit === POINT - ZERO && point < 0) point = at;
      else break;
    }
    if (at - first === (point < 0 ? 0 : 1)) return false;
    const exponent = at < end ? exponentOf(bytes, at, end) : 0;
    const power = exponent - (point < 0 ? 0 : at - point - 1);
    if (!(Math.abs(power) <= MAX_POWER - MAX_DIGITS)) return false;

    let zeros = 0;
    if (head > 0) for (; bytes[at - 1]! <= ZERO; at--) if (bytes[at - 1] === ZERO) zeros++;
    this.trailingZeros = zeros;
    this.lastDigit = bytes[at - 1]! - ZERO;
    this.head = head;
    this.tail = tail;
    this.tailDigits = tailDigits;
    this.power = power;
    return this.round();
  }

  /** Whether the digits are surely the canonical ones of a DOUBLE, or of a FLOAT: the fewest that read back, and the closest. */
  isShortest(isSingle: boolean): boolean {
    const { value, lastDigit } = this;
    const float = isSingle ? Math.fround(value) : value;
    if (isSingle && isHalfWay(value)) return false;
    const error = value - float + this.error;
    const unit = powerOfTen(this.power + this.trailingZeros);
    const reach = (1 + MARGIN) * powerOfTwo(binaryExponent(float) - (isSingle ? 24 : 53));
    return (
      Math.abs(error) < (0.5 - MARGIN) * unit &&
      lastDigit * unit - error > reach &&
      (10 - lastDigit) * unit + error > reach
    );
  }

  private round(): boolean {
    const { head, tail, tailDigits, power } = this;
    const shifted = head * powerOfTen(tailDigits);
    const rest = tailDigits === 0 ? 0 : scalingError(head, tailDigits) + tail;
    const factor = powerOfTen(power);
    const high = shifted * factor;
    const low = scalingError(shifted, power) + rest * factor;
    const value = (this.value = high + low);
    const error = (this.error = high - value + low);
    return value + error * (1 + MARGIN) === value;
  }
}

/** NaN unless the bytes are `e` and a whole number. */
function exponentOf(bytes: Buffer, start: number, end: number): number {
  const sign = bytes[start + 1];
  const first = sign === MINUS || sign === PLUS ? start + 2 : start + 1;
  if ((bytes[start]! | LOWER_CASE) !== LETTER_E || first >= end || skipDigits(bytes, first, end) < end)
    return Number.NaN;
  return (sign === MINUS ? -1 : 1) * digitsValue(bytes, first, end);
}

const reader = new FloatReader();

/** The value of a canonical DOUBLE. */
export function doubleValue(bytes: Buffer, start: number, end: number): number {
  const negative = bytes[start] === MINUS;
  const first = negative ? start + 1 : start;
  let isShort = end - first <= SAFE_DIGITS;
  let digits = 0;
  let point = end - 1;
  for (let at = first; isShort && at < end; at++) {
    const digit = bytes[at]! - ZERO;
    if (digit >= 0 && digit <= 9) digits = digits * 10 + digit;
    else if (bytes[at] === POINT) point = at;
    else isShort = false;
  }
  if (!isShort && !reader.read(bytes, start, end)) return Number(bytes.toString('latin1', start, end));
  // With few digits both operands are exact, so the quotient is the nearest double.
  const value = isShort ? digits / powerOfTen(end - 1 - point) : reader.value;
  return negative ? -value : value;
}

/** The value of a canonical FLOAT. */
export function floatValue(bytes: Buffer, start: number, end: number): number {
  const double = doubleValue(bytes, start, end);
  return isHalfWay(double) ? nearestFloat(double, bytes.toString('latin1', start, end)) : Math.fround(double);
}
