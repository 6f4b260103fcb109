import { copyBytes, MINUS, POINT, skipDigits, ZERO } from '../ascii.js';
import { CheckKind } from '../kernel-codes.js';
import {
  decimalText,
  parseDecimal,
  rescale,
  SAFE_DIGITS,
  survivesAsNumber,
  withoutTrailingZeros,
} from '../numbers.js';
import type { TargetColumn } from '../target-column.js';
import { type CellCheck, type Repair, repairText, roundingHint, type Rules } from './cell-check.js';
import { parseNonFinite, withoutNonFinite } from './float.js';

/** PostgreSQL's limits, the widest of any database. */
export const MAX_WHOLE_DIGITS = 131_072;
export const MAX_SCALE = 16_383;

/** Keeps a short cell such as `1e99999` from becoming a huge one. */
export const MAX_EXPONENT = 1000;

export function decimalCheck(targetColumn: TargetColumn, rules: Rules): CellCheck {
  const { precision } = targetColumn;
  const scale = targetColumn.scale ?? (precision === undefined ? undefined : 0);
  const wholeDigits = precision === undefined ? MAX_WHOLE_DIGITS : precision - scale!;
  const plainBytes = targetColumn.storedAsNumber ? SAFE_DIGITS : MAX_SCALE;
  const declared = precision === undefined ? 'DECIMAL' : `DECIMAL(${precision},${scale})`;

  /** The digits after the point of a plain number whose whole part fits, else -1. */
  function plainScale(bytes: Buffer, start: number, end: number): number {
    const first = bytes[start] === MINUS ? start + 1 : start;
    const point = skipDigits(bytes, first, end);
    if (point === first || point - first > wholeDigits || end - start > plainBytes) return -1;
    if (
      point < end &&
      (bytes[point] !== POINT || point + 1 === end || skipDigits(bytes, point + 1, end) < end)
    ) {
      return -1;
    }
    if (bytes[first] === ZERO) {
      if (point - first > 1 || (first > start && isAllZeros(bytes, point + 1, end))) return -1;
    }
    return point === end ? 0 : end - point - 1;
  }

  function repair(text: string): Repair {
    const number = parseDecimal(text);
    if (!number) {
      const special = parseNonFinite(text);
      if (special === undefined) return { refusal: 'is not a decimal number' };
      if (targetColumn.finiteOnly) return withoutNonFinite(rules);
      const holds = targetColumn.extended && (precision === undefined || Number.isNaN(special));
      return holds ? { text: String(special) } : { refusal: `cannot be held by this ${declared} column` };
    }
    if (Math.abs(number.exponent) > MAX_EXPONENT + text.length) {
      return { refusal: `has an exponent past the limit of ${MAX_EXPONENT}` };
    }
    const kept = scale ?? Math.min(Math.max(-number.exponent, 0), MAX_SCALE);
    const loses = number.digits !== '' && -withoutTrailingZeros(number).exponent > kept;
    if (loses && !rules.round)
      return { refusal: `has more decimal places than ${declared} holds; ${roundingHint()}` };
    const fitted = rescale(number, kept);
    if (fitted.digits && fitted.digits.length - kept > wholeDigits)
      return { refusal: `is too large for ${declared}` };
    if (targetColumn.storedAsNumber && !survivesAsNumber(fitted, true)) {
      return {
        refusal:
          'would lose digits, as this column stores doubles; only a column of type DECIMAL_TEXT holds it',
      };
    }
    if (loses) rules.onLoss(`rounded to fit ${declared}`);
    return { text: decimalText(fitted) };
  }

  const limits = { least: BigInt(wholeDigits), most: BigInt(plainBytes), scale };
  return {
    // A negative scale rounds to tens or more.
    kernel:
      (scale ?? 0) < 0
        ? undefined
        : { kind: CheckKind.Decimal, ...limits, isEmptyNull: rules.spelling !== undefined },
    isCanonical(bytes, start, end) {
      const places = plainScale(bytes, start, end);
      return places >= 0 && (scale === undefined || places === scale);
    },
    repair(batch, at) {
      const start = batch.cells[at]!;
      const end = batch.cells[at + 1]!;
      const places = plainScale(batch.bytes, start, end);
      if (places < 0 || scale === undefined || places >= scale) {
        return repairText(batch, at, repair);
      }
      const bytes = batch.reserve(end - start + scale + 1);
      let next = copyBytes(bytes, start, end, bytes, batch.used);
      if (places === 0) bytes[next++] = POINT;
      for (let place = places; place < scale; place++) bytes[next++] = ZERO;
      batch.claim(at, next);
      return undefined;
    },
  };
}

function isAllZeros(bytes: Buffer, start: number, end: number): boolean {
  for (let index = start; index < end; index++) if (bytes[index] !== ZERO) return false;
  return true;
}
