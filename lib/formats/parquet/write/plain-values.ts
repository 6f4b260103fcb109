import { digitsValue, MINUS, POINT, ZERO } from '../../../core/ascii.js';
import { binaryValue } from '../../../core/binary.js';
import { doubleValue, floatValue } from '../../../core/floats/read.js';
import * as int64 from '../../../core/int64.js';
import { integerValue, isTrue, SAFE_DIGITS } from '../../../core/numbers.js';
import { readIso } from '../../../core/time/iso.js';
import { epochDay, Moment } from '../../../core/time/moment.js';
import { copyWords } from '../../../core/words.js';
import type { Bytes } from '../bytes.js';

/** Puts a canonical cell at `at` in Parquet's PLAIN encoding, and returns the offset after it. */
export type WriteValue = (from: Bytes, start: number, end: number, to: Bytes, at: number) => number;

/** No value is longer than its cell by more than this. */
export const MOST_GROWTH = 16;

const moment = new Moment();

/** Writes a whole byte. The page is bit-packed when it ends. */
export const writeBoolean: WriteValue = (_from, start, end, { bytes }, at) => {
  bytes[at] = isTrue(start, end) ? 1 : 0;
  return at + 1;
};

export const writeInt: WriteValue = ({ bytes }, start, end, { view }, at) => {
  view.setInt32(at, integerValue(bytes, start, end), true);
  return at + 4;
};

export const writeLong: WriteValue = ({ bytes }, start, end, { view }, at) =>
  int64.writeLong(bytes, start, end, view, at, true);

export const writeFloat: WriteValue = ({ bytes }, start, end, { view }, at) => {
  view.setFloat32(at, floatValue(bytes, start, end), true);
  return at + 4;
};

export const writeDouble: WriteValue = ({ bytes }, start, end, { view }, at) => {
  view.setFloat64(at, doubleValue(bytes, start, end), true);
  return at + 8;
};

export const writeText: WriteValue = (from, start, end, { view }, at) => {
  view.setInt32(at, end - start, true);
  copyWords(from.view, start, end, view, at + 4);
  return at + 4 + end - start;
};

export const writeBinary: WriteValue = ({ bytes }, start, end, to, at) => {
  const length = binaryValue(bytes, start, end).copy(to.bytes, at + 4);
  to.view.setInt32(at, length, true);
  return at + 4 + length;
};

export const writeUuid: WriteValue = ({ bytes }, start, end, to, at) =>
  at + to.bytes.write(bytes.toString('latin1', start, end).replaceAll('-', ''), at, 'hex');

export const writeDate: WriteValue = ({ bytes }, start, end, { view }, at) => {
  const year = digitsValue(bytes, start, start + 4);
  const month = digitsValue(bytes, start + 5, start + 7);
  view.setInt32(at, epochDay(year, month, digitsValue(bytes, start + 8, end)), true);
  return at + 4;
};

/** Also writes a time of day, which is treated as a time on 1970-01-01. */
export function timeWriter(scale: number): WriteValue {
  const perSecond = 10 ** scale;
  const nanosPerUnit = 1e9 / perSecond;
  return ({ bytes }, start, end, { view }, at) => {
    readIso(bytes, start, end, moment);
    return int64.writeInt64(view, at, moment.seconds, perSecond, moment.nanos / nanosPerUnit, true);
  };
}

/** Returns a canonical DECIMAL without its point: a number if that is exact, else a bigint. */
function unscaled(bytes: Buffer, start: number, end: number): number | bigint {
  if (end - start > SAFE_DIGITS) return BigInt(bytes.toString('latin1', start, end).replace('.', ''));
  const negative = bytes[start] === MINUS;
  let units = 0;
  for (let index = negative ? start + 1 : start; index < end; index++) {
    if (bytes[index] !== POINT) units = units * 10 + (bytes[index]! - ZERO);
  }
  return negative ? -units : units;
}

export const writeDecimal32: WriteValue = ({ bytes }, start, end, { view }, at) => {
  view.setInt32(at, Number(unscaled(bytes, start, end)), true);
  return at + 4;
};

export const writeDecimal64: WriteValue = ({ bytes }, start, end, { view }, at) => {
  const units = unscaled(bytes, start, end);
  if (typeof units === 'number') return int64.writeInt64(view, at, 0, 0, units, true);
  view.setBigInt64(at, units, true);
  return at + 8;
};

/** Big-endian, unlike the shorter decimals. */
export const writeDecimal128: WriteValue = ({ bytes }, start, end, { view }, at) => {
  const units = unscaled(bytes, start, end);
  if (typeof units === 'number') {
    view.setInt32(at, units < 0 ? -1 : 0);
    view.setInt32(at + 4, units < 0 ? -1 : 0);
    view.setInt32(at + 8, Math.floor(units / 2 ** 32));
    view.setInt32(at + 12, units);
  } else {
    view.setBigInt64(at, units >> 64n);
    view.setBigInt64(at + 8, units);
  }
  return at + 16;
};
