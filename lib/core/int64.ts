import { digitsValue, MINUS } from './ascii.js';

// Both write eight bytes of two's complement without making a bigint, and return the offset after them.

/** Writes `units * size + rest`, which may be past what a double holds exactly. */
export function writeInt64(
  view: DataView,
  at: number,
  units: number,
  size: number,
  rest: number,
  littleEndian = false,
): number {
  const low = (Math.imul(units, size) + rest) >>> 0;
  // The double is off by far less than half of 2^32.
  const high = Math.floor((units * size + rest - low) / 2 ** 32 + 0.5);
  view.setUint32(at, littleEndian ? low : high, littleEndian);
  view.setUint32(at + 4, littleEndian ? high : low, littleEndian);
  return at + 8;
}

/** Writes a canonical LONG. */
export function writeLong(
  bytes: Buffer,
  start: number,
  end: number,
  view: DataView,
  at: number,
  littleEndian = false,
): number {
  const sign = bytes[start] === MINUS ? -1 : 1;
  const first = sign < 0 ? start + 1 : start;
  const split = Math.max(first, end - 9);
  return writeInt64(
    view,
    at,
    sign * digitsValue(bytes, first, split),
    1e9,
    sign * digitsValue(bytes, split, end),
    littleEndian,
  );
}
