import { MINUS, skipDigits, ZERO } from '../ascii.js';
import { CheckKind } from '../kernel-codes.js';
import { decimalText, parseDecimal, rescale, withoutTrailingZeros } from '../numbers.js';
import { type CellCheck, type Repair, repairText, roundingHint, type Rules } from './cell-check.js';

const BITS = { BYTE: 8n, SHORT: 16n, INT: 32n, LONG: 64n };

export function integerRange(type: keyof typeof BITS): readonly [bigint, bigint] {
  const half = 1n << (BITS[type] - 1n);
  return [-half, half - 1n];
}

export function integerCheck([min, max]: readonly [bigint, bigint], rules: Rules): CellCheck {
  const largest = Buffer.from(String(max));
  const smallest = Buffer.from(min < 0n ? String(-min) : '');
  const hasFloor = min > 0n;
  const outOfRange = { refusal: `is out of the column's range, ${min} to ${max}` };

  function repair(text: string): Repair {
    const parsed = parseDecimal(text);
    if (!parsed) return { refusal: 'is not an integer' };
    const number = withoutTrailingZeros(parsed);
    if (number.digits.length + number.exponent > largest.length) return outOfRange;
    if (number.exponent < 0 && !rules.round) return { refusal: `is not a whole number; ${roundingHint()}` };
    const whole = decimalText(rescale(number, 0));
    if (BigInt(whole) < min || BigInt(whole) > max) return outOfRange;
    if (number.exponent < 0) rules.onLoss('rounded to a whole number');
    return { text: whole };
  }

  const [least, most] = integerRange('LONG');
  return {
    kernel: {
      kind: CheckKind.Integer,
      least: min > least ? min : least,
      most: max < most ? max : most,
      isEmptyNull: rules.spelling !== undefined,
    },
    isCanonical(bytes, start, end) {
      const negative = bytes[start] === MINUS;
      const first = negative ? start + 1 : start;
      if (hasFloor || first >= end || skipDigits(bytes, first, end) !== end) return false;
      if (bytes[first] === ZERO) return end - start === 1;
      const limit = negative ? smallest : largest;
      if (end - first !== limit.length) return end - first < limit.length;
      for (let index = 0; index < limit.length; index++) {
        if (bytes[first + index] !== limit[index]) return bytes[first + index]! < limit[index]!;
      }
      return true;
    },
    repair: (batch, at) => repairText(batch, at, repair),
  };
}
