// Converting between decimal and binary needs more digits than a double has. So a product is kept as two doubles: the
// rounded result, and what the rounding lost. Together they are right to about 100 bits.

/** Past this power of ten the second double would underflow, and callers use the slow conversion. */
export const MAX_POWER = 250;

/** Splits a double into halves whose products are exact. */
const SPLITTER = 2 ** 27 + 1;

/** For each power, the nearest double and its error. They are computed on first use. */
const POWERS = new Float64Array(2 * (2 * MAX_POWER + 1));

/** The double nearest to a power of ten. */
export function powerOfTen(power: number): number {
  const at = 2 * (power + MAX_POWER);
  if (POWERS[at] === 0) computePower(power, at);
  return POWERS[at]!;
}

function computePower(power: number, at: number): void {
  const nearest = Number(`1e${power}`);
  // As whole numbers, with enough bits below the double's last one.
  const shift = power < 0 ? 128 - Math.floor(Math.log2(nearest)) : 0;
  const exact = power < 0 ? (1n << BigInt(shift)) / 10n ** BigInt(-power) : 10n ** BigInt(power);
  const unit = Number(1n << BigInt(shift));
  POWERS[at] = nearest;
  POWERS[at + 1] = Number(exact - BigInt(nearest * unit)) / unit;
}

/** What `value * powerOfTen(power)` lacks of the true product. Call it after `powerOfTen`. */
export function scalingError(value: number, power: number): number {
  const at = 2 * (power + MAX_POWER);
  const factor = POWERS[at]!;
  const valueHigh = SPLITTER * value - (SPLITTER * value - value);
  const factorHigh = SPLITTER * factor - (SPLITTER * factor - factor);
  const valueLow = value - valueHigh;
  const factorLow = factor - factorHigh;
  const lost =
    valueHigh * factorHigh -
    value * factor +
    valueHigh * factorLow +
    valueLow * factorHigh +
    valueLow * factorLow;
  return lost + value * POWERS[at + 1]!;
}

const POWERS_OF_TWO = new Float64Array(2047);
for (let at = 0, power = Number.MIN_VALUE * 2 ** 51; at < POWERS_OF_TWO.length; at++, power *= 2)
  POWERS_OF_TWO[at] = power;

const bits = new DataView(new ArrayBuffer(8));

/** The power of two at or below a positive normal double. */
export function binaryExponent(value: number): number {
  bits.setFloat64(0, value, true);
  return (bits.getUint32(4, true) >>> 20) - 1023;
}

export function powerOfTwo(power: number): number {
  return POWERS_OF_TWO[power + 1023]!;
}
