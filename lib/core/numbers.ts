import { digitsValue, MINUS, POINT, ZERO } from './ascii.js';

/** A double holds every decimal of this many digits. */
export const SAFE_DIGITS = 15;

/** The most digits that `toPrecision` gives. */
export const MOST_DIGITS = 100;

const POWERS_OF_TEN = Float64Array.from({ length: SAFE_DIGITS + 2 }, (_, power) => Number(`1e${power}`));

/** The value of a canonical BOOLEAN, decided by its length. */
export function isTrue(start: number, end: number): boolean {
  return end - start === 4;
}

/** The value of a canonical BYTE, SHORT or INT, or of a LONG of up to 15 digits. */
export function integerValue(bytes: Buffer, start: number, end: number): number {
  return bytes[start] === MINUS ? -digitsValue(bytes, start + 1, end) : digitsValue(bytes, start, end);
}

/** The value of a canonical LONG. */
export function longValue(bytes: Buffer, start: number, end: number): bigint {
  if (end - start <= SAFE_DIGITS) return BigInt(integerValue(bytes, start, end));
  const high = BigInt(integerValue(bytes, start, end - 9)) * 1_000_000_000n;
  const low = BigInt(digitsValue(bytes, end - 9, end));
  return bytes[start] === MINUS ? high - low : high + low;
}

/** The value of a canonical DOUBLE. */
export function doubleValue(bytes: Buffer, start: number, end: number): number {
  const negative = bytes[start] === MINUS;
  const first = negative ? start + 1 : start;
  let plain = end - first <= SAFE_DIGITS;
  let digits = 0;
  let point = end - 1;
  for (let index = first; plain && index < end; index++) {
    const digit = bytes[index]! - ZERO;
    if (digit >= 0 && digit <= 9) digits = digits * 10 + digit;
    else if (bytes[index] === POINT) point = index;
    else plain = false;
  }
  if (!plain) return Number(bytes.toString('latin1', start, end));
  // Both operands are exact, so the quotient is the nearest double.
  const value = digits / POWERS_OF_TEN[end - 1 - point]!;
  return negative ? -value : value;
}

/** The value of a canonical FLOAT. */
export function floatValue(bytes: Buffer, start: number, end: number): number {
  return nearestFloat(doubleValue(bytes, start, end), () => bytes.toString('latin1', start, end));
}

/** The canonical text of a DOUBLE: the shortest digits that read back the same. */
export function doubleText(value: number): string {
  return Object.is(value, -0) ? '-0' : String(value);
}

/** The canonical text of a FLOAT. */
export function floatText(value: number): string {
  if (value === 0 || !Number.isFinite(value)) return doubleText(value);
  // If a normal float's shortest form has at most six digits, rounding to six finds it.
  for (let digits = Math.abs(value) < 2 ** -126 ? 1 : 6; ; digits++) {
    const shortest = Number(value.toPrecision(digits));
    if (nearestFloat(shortest, () => String(shortest)) === value) return String(shortest);
  }
}

/** The FLOAT nearest to a number, given the nearest double. Its text decides when that lies half-way. */
export function nearestFloat(double: number, text: () => string): number {
  const float = Math.fround(double);
  const other = 2 * double - float;
  if (float === double || !Number.isFinite(float) || Math.fround(other) !== other) return float;
  const [exact, halfWay] = [text(), double.toPrecision(MOST_DIGITS)].map(
    (it) => withoutTrailingZeros(parseDecimal(it)!).digits,
  );
  if (exact === halfWay) return float;
  const isBeyond = exact! > halfWay!;
  return isBeyond === Math.abs(float) > Math.abs(other) ? float : other;
}

/** A number as sign × digits × 10^exponent. `digits` has no leading zero, and is empty for zero. */
export interface DecimalParts {
  readonly negative: boolean;
  readonly digits: string;
  readonly exponent: number;
}

export function parseDecimal(text: string): DecimalParts | undefined {
  const match = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$/.exec(text);
  if (!match) return undefined;
  const [, sign, whole = '', fraction = '', exponent = '0'] = match;
  const digits = (whole + fraction).replace(/^0+/, '');
  return { negative: sign === '-', digits, exponent: Number(exponent) - fraction.length };
}

export function withoutTrailingZeros({ negative, digits, exponent }: DecimalParts): DecimalParts {
  let length = digits.length;
  while (digits[length - 1] === '0') length--;
  return {
    negative,
    digits: digits.slice(0, length),
    exponent: length === 0 ? 0 : exponent + digits.length - length,
  };
}

/** The number with exactly `scale` digits after the point, rounded half away from zero. */
export function rescale({ negative, digits, exponent }: DecimalParts, scale: number): DecimalParts {
  const kept = digits.length + exponent + scale;
  if (kept >= digits.length)
    return { negative, digits: digits && digits.padEnd(kept, '0'), exponent: -scale };
  const truncated = digits.slice(0, Math.max(kept, 0));
  const up = (digits[kept] ?? '0') >= '5';
  return { negative, digits: up ? String(BigInt(truncated) + 1n) : truncated, exponent: -scale };
}

/** The canonical text of a DECIMAL. */
export function decimalText({ negative, digits, exponent }: DecimalParts): string {
  const sign = negative && digits ? '-' : '';
  if (exponent >= 0) return digits ? sign + digits + '0'.repeat(exponent) : '0';
  const padded = digits.padStart(1 - exponent, '0');
  return `${sign}${padded.slice(0, exponent)}.${padded.slice(exponent)}`;
}

export function isInt64(text: string): boolean {
  return /^-?\d{1,19}$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text);
}

/** Whether a number reads back the same from a double, or, if it `mayBeInteger`, from a 64-bit integer. */
export function survivesAsNumber(parts: DecimalParts, mayBeInteger: boolean): boolean {
  const number = withoutTrailingZeros(parts);
  const text = decimalText(number);
  if (mayBeInteger && isInt64(text)) return true;
  const stored = parseDecimal(String(Number(text)));
  return stored !== undefined && decimalText(withoutTrailingZeros(stored)) === text;
}
