import { MINUS, POINT, writeDigits, ZERO } from '../../../core/ascii.js';
import { MAX_FLOAT_BYTES, writeDouble, writeFloat } from '../../../core/floats/write.js';
import type { Bytes } from '../bytes.js';
import { parseFloat16 } from './hyparquet.js';
import { OUT_OF_RANGE, type ValueText, writeAscii } from './texts.js';

/** The longest text of a 64-bit integer, with a sign and a point. */
const INTEGER_BYTES = 22;

/** Holds the thousand digits of the widest decimal. */
const MAX_DECIMAL_BYTES = 416;

export const MILLION = 1_000_000;

/** The whole millions in a 64-bit integer, rounded down. No step goes past what a double holds exactly. */
export function millionsOf(high: number, low: number): number {
  const upper = Math.floor(high / MILLION);
  return upper * 2 ** 32 + Math.floor(((high - upper * MILLION) * 2 ** 32 + low) / MILLION);
}

/** The remainder of `millionsOf`. It is small, so the low 32 bits are enough to compute it. */
export function restOf(low: number, millions: number): number {
  return (low - Math.imul(millions, MILLION)) | 0;
}

/** Writes `high * 2^32 + low`, divided by ten to the `scale`. */
function writeScaled(bytes: Buffer, at: number, high: number, low: number, scale: number): number {
  if (high < 0) {
    bytes[at] = MINUS;
    return writeScaled(bytes, at + 1, low === 0 ? -high : ~high, -low >>> 0, scale);
  }
  if (high === 0 && low < 2 ** 31) return withPoint(bytes, at, writeDigits(bytes, at, low | 0, 1), scale);
  const millions = millionsOf(high, low);
  const top = Math.floor(millions / MILLION) | 0;
  const next = top > 0 ? writeDigits(bytes, at, top, 1) : at;
  const last = writeDigits(bytes, next, (millions - top * MILLION) | 0, top > 0 ? 6 : 1);
  return withPoint(bytes, at, writeDigits(bytes, last, restOf(low, millions), 6), scale);
}

/** Puts a point before the last `scale` of the digits from `start` to `end`, with the zeros that it needs. */
function withPoint(bytes: Buffer, start: number, end: number, scale: number): number {
  if (scale === 0) return end;
  const point = Math.max(end - scale, start + 1);
  for (let to = point + scale, from = end - 1; to > point; to--, from--)
    bytes[to] = from >= start ? bytes[from]! : ZERO;
  if (end - start <= scale) bytes[start] = ZERO;
  bytes[point] = POINT;
  return point + scale + 1;
}

function fixed(
  most: number,
  write: (from: Bytes, start: number, to: Bytes, at: number) => number,
): ValueText {
  return { most, perByte: 0, write: (from, start, _end, to, at) => write(from, start, to, at) };
}

export function int32(scale: number): ValueText {
  return {
    most: INTEGER_BYTES + scale,
    perByte: 0,
    write({ view }, start, _end, { bytes }, at) {
      const value = view.getInt32(start, true);
      return writeScaled(bytes, at, value >> 31, value >>> 0, scale);
    },
  };
}

export function int64(scale: number): ValueText {
  return {
    most: INTEGER_BYTES + scale,
    perByte: 0,
    write: ({ view }, start, _end, { bytes }, at) =>
      writeScaled(bytes, at, view.getInt32(start + 4, true), view.getUint32(start, true), scale),
  };
}

export const uint32 = fixed(INTEGER_BYTES, ({ view }, start, { bytes }, at) =>
  writeScaled(bytes, at, 0, view.getUint32(start, true), 0),
);

export const uint64 = fixed(INTEGER_BYTES, ({ view }, start, { bytes }, at) =>
  writeScaled(bytes, at, view.getUint32(start + 4, true), view.getUint32(start, true), 0),
);

/** A decimal in two's complement of any length. */
export function bigEndian(scale: number): ValueText {
  return {
    most: scale + 3,
    perByte: 3,
    write({ bytes }, start, end, to, at) {
      if (end - start > MAX_DECIMAL_BYTES) return OUT_OF_RANGE;
      const sign = start < end && bytes[start]! >= 0x80 ? -1 : 0;
      let first = start;
      while (first < end && bytes[first] === (sign & 0xff)) first++;
      if (end - first >= 8) {
        const value = BigInt.asIntN(8 * (end - start), BigInt(`0x${bytes.toString('hex', start, end)}`));
        return withPoint(to.bytes, at - sign, writeAscii(to, at, String(value)), scale);
      }
      let high = sign;
      let low = sign;
      for (; first < end; first++) {
        high = (high << 8) | (low >>> 24);
        low = (low << 8) | bytes[first]!;
      }
      return writeScaled(to.bytes, at, high, low >>> 0, scale);
    },
  };
}

export const float16 = fixed(MAX_FLOAT_BYTES, ({ bytes }, start, to, at) =>
  writeFloat(to.bytes, at, parseFloat16(bytes.subarray(start, start + 2))!),
);

export const float = fixed(MAX_FLOAT_BYTES, ({ view }, start, to, at) =>
  writeFloat(to.bytes, at, view.getFloat32(start, true)),
);

export const double = fixed(MAX_FLOAT_BYTES, ({ view }, start, to, at) =>
  writeDouble(to.bytes, at, view.getFloat64(start, true)),
);
