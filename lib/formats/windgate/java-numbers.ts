import { copyBytes, MINUS, POINT, skipDigits, startsWithBytes, ZERO } from '../../core/ascii.js';
import { type DecimalParts, parseDecimal, withoutTrailingZeros } from '../../core/numbers.js';
import type { Column } from '../../core/types.js';
import { refuseCell, type Respell } from '../respell.js';

/** Java writes a float plainly if its first digit stands at one of these powers of ten. */
const LEAST_PLAIN_POWER = -3;
const MOST_PLAIN_POWER = 6;

const SMALL_FLOAT = Buffer.from('0.000');
const SMALL_DECIMAL = Buffer.from('0.000000');

/** As `Double.toString` and `Float.toString` write, with the shortest digits that read back the same. */
export function asJavaFloat({ type }: Column): Respell {
  return (batch, at) => {
    const { bytes, cells } = batch;
    const start = cells[at]!;
    const end = cells[at + 1]!;
    const first = bytes[start] === MINUS ? start + 1 : start;
    const point = skipDigits(bytes, first, end);
    const isPlain =
      point > first &&
      point - first <= MOST_PLAIN_POWER + 1 &&
      !startsWithBytes(bytes, first, end, SMALL_FLOAT);
    if (isPlain && point === end) {
      const out = batch.reserve(end - start + 2);
      const next = copyBytes(out, start, end, out, batch.used);
      out[next] = POINT;
      out[next + 1] = ZERO;
      batch.claim(at, next + 2);
    } else if (!isPlain || bytes[point] !== POINT || skipDigits(bytes, point + 1, end) < end) {
      batch.rewrite(at, floatText(batch.text(at)!, type === 'FLOAT'));
    }
  };
}

/** As `BigDecimal.toString` writes. */
export function asJavaDecimal({ name }: Column): Respell {
  return (batch, at) => {
    const { bytes, cells } = batch;
    const end = cells[at + 1]!;
    const first = bytes[cells[at]!] === MINUS ? cells[at]! + 1 : cells[at]!;
    if (skipDigits(bytes, first, first + 1) === first) {
      refuseCell(batch, at, name, "cannot be held by WindGate's DECIMAL");
    } else if (end - first > SMALL_DECIMAL.length && startsWithBytes(bytes, first, end, SMALL_DECIMAL)) {
      const number = parseDecimal(batch.text(at)!)!;
      batch.rewrite(at, scientific({ ...number, digits: number.digits || '0' }));
    }
  };
}

function floatText(canonical: string, isSingle: boolean): string {
  const parsed = parseDecimal(canonical);
  if (!parsed) return canonical;
  const shortest = withoutTrailingZeros(parsed);
  const power = shortest.digits.length + shortest.exponent - 1;
  const value = Number(canonical);
  if (power >= LEAST_PLAIN_POWER && power <= MOST_PLAIN_POWER) {
    return Number.isInteger(value) ? value.toFixed(1) : String(value);
  }
  // Java shows two digits at least, and the nearest two: the least DOUBLE is 4.9E-324.
  return scientific(
    shortest.digits.length > 1
      ? shortest
      : parseDecimal((isSingle ? Math.fround(value) : value).toExponential(1))!,
  );
}

function scientific({ negative, digits, exponent }: DecimalParts): string {
  const fraction = digits.length > 1 ? `.${digits.slice(1)}` : '';
  return `${negative ? '-' : ''}${digits[0]}${fraction}E${digits.length + exponent - 1}`;
}
