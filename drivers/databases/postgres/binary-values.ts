import { digitsValue, MINUS, POINT, skipDigits, SPACE, ZERO } from '../../../lib/core/ascii.js';
import { writeInt64 } from '../../../lib/core/int64.js';
import { readIso } from '../../../lib/core/time/iso.js';
import { epochDay, Moment } from '../../../lib/core/time/moment.js';

// Each writer takes a canonical cell and puts the value at `at`, as the server's receive functions read it.

const EPOCH_DAY = epochDay(2000, 1, 1);
const LAST_OF_INFINITY = 0x79;
const MAX_INT32 = 0x7fff_ffff;
const NUMERIC_SIGNS = { positive: 0, negative: 0x4000, NaN: 0xc000, Infinity: 0xd000, '-Infinity': 0xf000 };

const moment = new Moment();

/** The value of two bytes that are known to be digits. */
function pair(bytes: Buffer, start: number): number {
  return bytes[start]! * 10 + bytes[start + 1]! - 11 * ZERO;
}

function daysOf(bytes: Buffer, start: number): number {
  const year = pair(bytes, start) * 100 + pair(bytes, start + 2);
  return epochDay(year, pair(bytes, start + 5), pair(bytes, start + 8)) - EPOCH_DAY;
}

export function writeDate(bytes: Buffer, start: number, end: number, view: DataView, at: number): void {
  if (end - start === 10) view.setInt32(at, daysOf(bytes, start));
  else if (readIso(bytes, start, end, moment)) view.setInt32(at, moment.seconds / 86_400 - EPOCH_DAY);
  else view.setInt32(at, bytes[start] === MINUS ? ~MAX_INT32 : MAX_INT32);
}

export function writeTime(bytes: Buffer, start: number, end: number, view: DataView, at: number): void {
  readIso(bytes, start, end, moment);
  writeInt64(view, at, moment.secondOfDay, 1e6, moment.nanos / 1000);
}

export function writeTimestamp(bytes: Buffer, start: number, end: number, view: DataView, at: number): void {
  if (end - start === 19 && bytes[start + 10] === SPACE) {
    const minutes = pair(bytes, start + 11) * 60 + pair(bytes, start + 14);
    writeInt64(view, at, daysOf(bytes, start) * 86_400 + minutes * 60 + pair(bytes, start + 17), 1e6, 0);
  } else if (bytes[end - 1] === LAST_OF_INFINITY) {
    view.setBigInt64(at, bytes[start] === MINUS ? -(2n ** 63n) : 2n ** 63n - 1n);
  } else {
    readIso(bytes, start, end, moment);
    writeInt64(view, at, moment.seconds - EPOCH_DAY * 86_400, 1e6, moment.nanos / 1000);
  }
}

/** A header, then digits in base 10,000 counted from the point. The server strips zeros at either end. Returns the length. */
export function writeNumeric(bytes: Buffer, start: number, end: number, view: DataView, at: number): number {
  const negative = bytes[start] === MINUS;
  const first = negative ? start + 1 : start;
  const point = skipDigits(bytes, first, end);
  if (point === first) {
    view.setBigInt64(at, 0n);
    view.setUint16(at + 4, NUMERIC_SIGNS[bytes.toString('latin1', start, end) as keyof typeof NUMERIC_SIGNS]);
    return 8;
  }
  let next = at + 8;
  for (
    let from = first, to = first + ((point - first) % 4 || 4);
    from < point;
    from = to, to += 4, next += 2
  ) {
    view.setInt16(next, digitsValue(bytes, from, to));
  }
  view.setInt16(at + 2, (next - at - 8) / 2 - 1);
  for (let from = point + 1; from < end; from += 4, next += 2) {
    let group = 0;
    for (let index = from; index < from + 4; index++)
      group = group * 10 + (index < end ? bytes[index]! - ZERO : 0);
    view.setInt16(next, group);
  }
  view.setUint16(at, (next - at - 8) / 2);
  view.setUint16(at + 4, negative ? NUMERIC_SIGNS.negative : NUMERIC_SIGNS.positive);
  view.setUint16(at + 6, point < end && bytes[point] === POINT ? end - point - 1 : 0);
  return next - at;
}

/** Decodes lower-case hexadecimal digits, passing over a UUID's dashes. Returns the length. */
export function writeHex(bytes: Buffer, start: number, end: number, view: DataView, at: number): number {
  let next = at;
  for (let index = start; index < end; index += 2) {
    if (bytes[index] === MINUS) index++;
    view.setUint8(next++, (nibble(bytes[index]!) << 4) | nibble(bytes[index + 1]!));
  }
  return next - at;
}

function nibble(digit: number): number {
  return (digit & 0x0f) + 9 * (digit >> 6);
}
