import { digitsValue, MINUS, POINT, twoDigits, ZERO } from '../../core/ascii.js';
import { doubleValue, floatValue } from '../../core/floats/read.js';
import { writeInt64, writeLong } from '../../core/int64.js';
import { integerValue, isTrue } from '../../core/numbers.js';
import { epochDay } from '../../core/time/moment.js';
import { copyWords } from '../../core/words.js';
import { type BasicType, DAY_SECONDS, FIRST_DAY, FLAG, TOP_BIT } from './layout.js';

/** No value takes this many bytes more than its canonical text. */
export const MOST_EXTRA_BYTES = 10;

/** The high words of Java's one NaN. */
const FLOAT_NAN = 0x7fc0_0000;
const DOUBLE_NAN = 0x7ff8_0000;

export function nullFlagOf(type: BasicType): number {
  return type === 'BOOLEAN' ? FLAG.nullBoolean : FLAG.null;
}

/** Writes a canonical cell, of which `view` is another view, and returns the offset after the value. */
export function writeValue(
  type: BasicType,
  bytes: Buffer,
  view: DataView,
  start: number,
  end: number,
  to: DataView,
  flagAt: number,
): number {
  to.setUint8(flagAt, FLAG.present);
  const at = flagAt + 1;
  switch (type) {
    case 'TEXT': {
      const textAt = writeVint(to, at, end - start);
      copyWords(view, start, end, to, textAt);
      return textAt + end - start;
    }
    case 'INT':
      to.setInt32(at, integerValue(bytes, start, end) ^ TOP_BIT);
      return at + 4;
    case 'LONG':
      writeLong(bytes, start, end, to, at);
      to.setInt32(at, to.getInt32(at) ^ TOP_BIT);
      return at + 8;
    case 'DECIMAL':
      to.setUint8(flagAt, bytes[start] === MINUS ? FLAG.negativeDecimal : FLAG.decimal);
      return writeDecimal(bytes, bytes[start] === MINUS ? start + 1 : start, end, to, at);
    case 'DATE':
      to.setInt32(at, daysOf(bytes, start));
      return at + 4;
    case 'DATETIME':
      return writeInt64(to, at, daysOf(bytes, start), DAY_SECONDS, secondsOf(bytes, start + 11));
    case 'BOOLEAN':
      to.setUint8(flagAt, isTrue(start, end) ? FLAG.true : FLAG.false);
      return at;
    case 'DOUBLE':
      return writeFloat(to, at, doubleValue(bytes, start, end), 8);
    case 'FLOAT':
      return writeFloat(to, at, floatValue(bytes, start, end), 4);
    case 'SHORT':
      to.setInt16(at, integerValue(bytes, start, end));
      return at + 2;
    default:
      to.setInt8(at, integerValue(bytes, start, end));
      return at + 1;
  }
}

function writeFloat(to: DataView, at: number, value: number, size: 4 | 8): number {
  if (size === 4) to.setFloat32(at, value);
  else to.setFloat64(at, value);
  const isNan = Number.isNaN(value);
  const high = isNan ? (size === 4 ? FLOAT_NAN : DOUBLE_NAN) : to.getInt32(at);
  // A negative number has every bit flipped.
  const flips = high >> 31;
  to.setInt32(at, high ^ (flips | TOP_BIT));
  if (size === 8) to.setInt32(at + 4, isNan ? 0 : to.getInt32(at + 4) ^ flips);
  return at + size;
}

/** Writes the scale and the magnitude of a number without its sign. */
function writeDecimal(bytes: Buffer, start: number, end: number, to: DataView, at: number): number {
  let scale = 0;
  let magnitude = 0;
  for (let index = start; index < end; index++) {
    if (bytes[index] === POINT) scale = end - 1 - index;
    else magnitude = magnitude * 10 + (bytes[index]! - ZERO);
  }
  const sizeAt = writeVint(to, at, scale);
  if (magnitude <= Number.MAX_SAFE_INTEGER) return writeUnsigned(to, sizeAt, magnitude, 0, 1);
  const hex = BigInt(bytes.toString('latin1', start, end).replace('.', '')).toString(16);
  const size = Math.ceil(hex.length / 2);
  const next = writeVint(to, sizeAt, size);
  return next + Buffer.from(to.buffer, to.byteOffset + next, size).write(hex.padStart(2 * size, '0'), 'hex');
}

/** Hadoop's integer of variable length, for one that is not negative. */
function writeVint(to: DataView, at: number, value: number): number {
  if (value > 127) return writeUnsigned(to, at, value, -112, -1);
  to.setUint8(at, value);
  return at + 1;
}

/** Writes a safe integer in as few bytes as hold it, after a byte that counts them from `base` by `step`. */
function writeUnsigned(to: DataView, at: number, value: number, base: number, step: number): number {
  let size = 0;
  for (let limit = 1; limit <= value; limit *= 256) size++;
  to.setInt8(at, base + step * size);
  for (let index = size, rest = value; index > 0; index--, rest = Math.floor(rest / 256))
    to.setUint8(at + index, rest & 0xff);
  return at + 1 + size;
}

function daysOf(bytes: Buffer, start: number): number {
  const year = digitsValue(bytes, start, start + 4);
  return epochDay(year, twoDigits(bytes, start + 5), twoDigits(bytes, start + 8)) - FIRST_DAY;
}

function secondsOf(bytes: Buffer, start: number): number {
  return twoDigits(bytes, start) * 3600 + twoDigits(bytes, start + 3) * 60 + twoDigits(bytes, start + 6);
}
