import { digitsValue, MINUS } from './ascii.js';

/** A double holds every decimal of this many digits. */
export const SAFE_DIGITS = 15;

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
