import { parseDecimal, withoutTrailingZeros } from '../numbers.js';

// Floats as strings. These are slow, and are the reference that the tests hold `read.ts` and `write.ts` to.

/** The most digits that `toPrecision` gives. */
export const MOST_DIGITS = 100;

/** The canonical text of a DOUBLE: the shortest digits that read back the same. */
export function doubleText(value: number): string {
  return Object.is(value, -0) ? '-0' : String(value);
}

/** The canonical text of a FLOAT. */
export function floatText(value: number): string {
  if (value === 0 || !Number.isFinite(value)) return doubleText(value);
  // If a normal float's shortest form has at most six digits, rounding to six finds it.
  for (let digits = Math.abs(value) < 2 ** -126 ? 1 : 6; ; digits++) {
    const nearest = Number(value.toPrecision(digits));
    if (readsBack(nearest, value)) return String(nearest);
    if (!Number.isInteger(Math.log2(Math.abs(value)))) continue;
    // Above a power of two floats are twice as far apart, so the next digits may read back where the nearest do not.
    const unit = Math.sign(value) * 10 ** (Math.floor(Math.log10(Math.abs(value))) - digits + 1);
    const next = Number((nearest + unit).toPrecision(digits));
    if (readsBack(next, value)) return String(next);
  }
}

function readsBack(number: number, float: number): boolean {
  return nearestFloat(number, String(number)) === float;
}

/** Whether a double lies exactly between two FLOATs. */
export function isHalfWay(double: number): boolean {
  const float = Math.fround(double);
  const other = 2 * double - float;
  return float !== double && Number.isFinite(float) && Math.fround(other) === other;
}

/** The FLOAT nearest to a number, given the nearest double. Its text decides when that lies half-way. */
export function nearestFloat(double: number, text: string): number {
  const float = Math.fround(double);
  if (!isHalfWay(double)) return float;
  const other = 2 * double - float;
  const [exact, halfWay] = [text, double.toPrecision(MOST_DIGITS)].map(
    (it) => withoutTrailingZeros(parseDecimal(it)!).digits,
  );
  if (exact === halfWay) return float;
  const isBeyond = exact! > halfWay!;
  return isBeyond === Math.abs(float) > Math.abs(other) ? float : other;
}
