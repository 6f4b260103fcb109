import {
  COLON,
  digitsValue,
  equalsBytes,
  isDigit,
  MINUS,
  PLUS,
  POINT,
  skipDigits,
  SPACE,
  startsWithBytes,
  twoDigits,
  writeDigits,
  ZERO,
} from '../ascii.js';
import { type Moment, NANOS_PER_DIGIT } from './moment.js';

const T = 0x54;
const Z = 0x5a;
const LOWER_CASE = 0x20;
const BC = Buffer.from(' BC');
const UTC = Buffer.from('UTC');

/** More than the longest text that `writeIso` makes. */
export const MAX_ISO_BYTES = 48;

/**
 * Reads a date, a time or both as ISO 8601 and the databases spell them, such as `2020-01-01T00:00:01Z` or
 * `2020-01-01 00:00:01.5+09`. It checks the shape, not that the fields are in range.
 */
export function readIso(bytes: Buffer, start: number, limit: number, moment: Moment): boolean {
  moment.clear();
  const isBc = limit - start > 3 && bytes[limit - 1] === BC[2] && equalsBytes(bytes, limit - 3, limit, BC);
  const end = isBc ? limit - 3 : limit;
  let at = skipDigits(bytes, start, end);
  if (at - start >= 4 && at - start <= 7 && bytes[at] === MINUS) {
    if (at + 6 > end || bytes[at + 3] !== MINUS) return false;
    const year = digitsValue(bytes, start, at);
    moment.hasDate = true;
    moment.year = isBc ? 1 - year : year;
    // There is no year 0000, on either side of the era.
    moment.month = year === 0 ? 0 : twoDigits(bytes, at + 1);
    moment.day = twoDigits(bytes, at + 4);
    if (moment.month < 0 || moment.day < 0) return false;
    if (at + 6 === end) return true;
    if (bytes[at + 6] !== SPACE && (bytes[at + 6]! & ~LOWER_CASE) !== T) return false;
    at += 7;
  } else {
    if (isBc) return false;
    moment.negative = bytes[start] === MINUS;
    at = moment.negative ? start + 1 : start;
  }
  at = readTime(bytes, at, end, moment);
  if (at < 0) return false;
  return at === end || readOffset(bytes, bytes[at] === SPACE ? at + 1 : at, end, moment) === end;
}

function readTime(bytes: Buffer, start: number, end: number, moment: Moment): number {
  let at = skipDigits(bytes, start, end);
  if (at === start || at - start > 3 || at + 3 > end || bytes[at] !== COLON) return -1;
  moment.hasTime = true;
  moment.hour = digitsValue(bytes, start, at);
  moment.minute = twoDigits(bytes, at + 1);
  at += 3;
  if (at + 3 <= end && bytes[at] === COLON) {
    moment.second = twoDigits(bytes, at + 1);
    at += 3;
    if (at + 1 < end && bytes[at] === POINT && isDigit(bytes[at + 1]!)) {
      at = readFraction(bytes, at + 1, skipDigits(bytes, at + 1, end), moment);
    }
  }
  return moment.minute < 0 || moment.second < 0 ? -1 : at;
}

/** Takes the digits from `start` to `end` as the fraction of a second, and returns `end`. */
export function readFraction(bytes: Buffer, start: number, end: number, moment: Moment): number {
  const places = Math.min(end - start, 9);
  moment.nanos = digitsValue(bytes, start, start + places) * NANOS_PER_DIGIT[places]!;
  for (let at = start + 9; at < end; at++) moment.finerThanNanos ||= bytes[at] !== ZERO;
  return end;
}

/** Reads `Z`, `UTC`, `+09`, `+0900`, `+09:00` or `+09:18:59`, and returns the offset after it, or -1. */
export function readOffset(bytes: Buffer, start: number, end: number, moment: Moment): number {
  if (start >= end) return -1;
  moment.hasOffset = true;
  const sign = bytes[start]!;
  if ((sign & ~LOWER_CASE) === Z) return start + 1;
  if (startsWithBytes(bytes, start, end, UTC)) return start + 3;
  if (sign !== PLUS && sign !== MINUS) return -1;
  let at = start + 1;
  let seconds = 0;
  for (let unit = 3600; unit >= 1; unit /= 60) {
    const digitsAt = unit < 3600 && bytes[at] === COLON ? at + 1 : at;
    const value = digitsAt + 2 <= end ? twoDigits(bytes, digitsAt) : -1;
    if (value < 0) break;
    if (value > (unit === 3600 ? 23 : 59)) return -1;
    seconds += value * unit;
    at = digitsAt + 2;
  }
  moment.offset = sign === MINUS ? 0 - seconds : seconds;
  return at === start + 1 ? -1 : at;
}

/** Writes the canonical text of the parts that the moment has; one with an offset must be in UTC. */
export function writeIso(bytes: Buffer, start: number, moment: Moment): number {
  let at = start;
  if (moment.hasDate) {
    const year = (moment.year > 0 ? moment.year : 1 - moment.year) | 0;
    at = writePair(bytes, writeLeading(bytes, at, (year / 100) | 0), year % 100);
    at = writeField(bytes, at, MINUS, moment.month);
    at = writeField(bytes, at, MINUS, moment.day);
    if (moment.hasTime) bytes[at++] = moment.hasOffset ? T : SPACE;
  }
  if (moment.hasTime) {
    if (moment.negative) bytes[at++] = MINUS;
    at = writeLeading(bytes, at, moment.hour | 0);
    at = writeField(bytes, at, COLON, moment.minute);
    at = writeField(bytes, at, COLON, moment.second);
    if (moment.nanos > 0) {
      bytes[at++] = POINT;
      for (let rest = moment.nanos | 0; rest > 0;) {
        const group = (rest / 1_000_000) | 0;
        bytes[at] = ZERO + ((group / 100) | 0);
        at = writePair(bytes, at + 1, group % 100);
        rest = (rest - group * 1_000_000) * 1000;
      }
      while (bytes[at - 1] === ZERO) at--;
    }
    if (moment.hasOffset) bytes[at++] = Z;
  }
  return moment.year > 0 ? at : at + BC.copy(bytes, at);
}

function writeField(bytes: Buffer, at: number, separator: number, value: number): number {
  bytes[at] = separator;
  return writePair(bytes, at + 1, value | 0);
}

/** Writes at least two digits. */
function writeLeading(bytes: Buffer, at: number, value: number): number {
  return value < 100 ? writePair(bytes, at, value) : writeDigits(bytes, at, value, 2);
}

function writePair(bytes: Buffer, at: number, value: number): number {
  const tens = (value / 10) | 0;
  bytes[at] = ZERO + tens;
  bytes[at + 1] = ZERO + value - 10 * tens;
  return at + 2;
}
