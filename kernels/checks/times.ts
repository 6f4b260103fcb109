import { CheckKind, DatePart } from '../../lib/core/kernel-codes';
import { COLON, copy, LOWER_CASE, MINUS, PLUS, POINT, SPACE, within, ZERO } from '../values/bytes';
import { digitsValue, skipDigits, tenTo } from '../values/integers';
import {
  epochDay,
  isDate,
  LETTER_T,
  LETTER_Z,
  pairAt,
  SECONDS_PER_DAY,
  writeDate,
  writeMoment,
} from '../values/times';
import { DECLINED, KEPT } from './outcomes';

const NO_OFFSET = i32.MIN_VALUE;
const FIRST_DAY = -719_162;
const LAST_DAY = 2_932_896;
const MONTHS = 'january february march april may june july august september october november december ';

function isDigits(at: usize, lanes: i32): bool {
  return (i8x16.bitmask(within(v128.load(at), ZERO, 10)) & lanes) === lanes;
}

function startsWithDate(start: usize): bool {
  if (!isDigits(start, 0b11_0110_1111) || load<u8>(start, 4) !== MINUS || load<u8>(start, 7) !== MINUS)
    return false;
  const year = pairAt(start) * 100 + pairAt(start + 2);
  return year > 0 && inline.always(isDate(year, pairAt(start + 5), pairAt(start + 8)));
}

/** The end of a time of day with seconds and perhaps a fraction, or DECLINED. */
function skipTime(start: usize, end: usize): usize {
  if (start + 8 > end || !isDigits(start, 0b1101_1011)) return DECLINED;
  if (load<u8>(start, 2) !== COLON || load<u8>(start, 5) !== COLON) return DECLINED;
  if (pairAt(start) > 23 || pairAt(start + 3) > 59 || pairAt(start + 6) > 59) return DECLINED;
  if (start + 8 === end || load<u8>(start, 8) !== POINT) return start + 8;
  const last = inline.always(skipDigits(start + 9, end));
  return last > start + 9 ? last : DECLINED;
}

/** The end of a time without the zeros that end its fraction, and without a bare point. */
function withoutZeros(start: usize, last: usize): usize {
  if (last === start + 8) return last;
  while (load<u8>(last - 1) === ZERO) last--;
  return last === start + 9 ? last - 1 : last;
}

/** The seconds east of UTC, of all the text from `start`: `Z`, `+09`, `+0900` or `+09:00`. A strict check takes only UTC. */
function offsetOf(start: usize, end: usize, isStrict: bool): i32 {
  const sign = load<u8>(start);
  const length = end - start;
  if (length === 1) return sign === LETTER_Z ? 0 : NO_OFFSET;
  if ((sign !== PLUS && sign !== MINUS) || !isDigits(start, 0b110)) return NO_OFFSET;
  let minutes = 0;
  if (length !== 3) {
    if (!(length === 5 || (length === 6 && load<u8>(start, 3) === COLON)) || !isDigits(end - 2, 0b11))
      return NO_OFFSET;
    minutes = pairAt(end - 2);
  }
  const hours = pairAt(start + 1);
  if (hours > 23 || minutes > 59 || (isStrict && (sign === MINUS || hours + minutes > 0))) return NO_OFFSET;
  return (hours * 3600 + minutes * 60) * (sign === MINUS ? -1 : 1);
}

export function checkDate(start: usize, end: usize): usize {
  return end - start === 10 && inline.always(startsWithDate(start)) ? KEPT : DECLINED;
}

export function checkTime(start: usize, end: usize, out: usize, scale: i32): usize {
  if (inline.always(skipTime(start, end)) !== end) return DECLINED;
  const last = withoutZeros(start, end);
  if (last > start + 9 + scale) return DECLINED;
  return last === end ? KEPT : copy(start, last, out);
}

/** Takes a DATETIME, or a TIMESTAMPTZ if it `isInstant`, in ISO 8601 with seconds. */
export function checkMoment(
  start: usize,
  end: usize,
  out: usize,
  scale: i32,
  isInstant: bool,
  isStrict: bool,
): usize {
  const time = start + 11;
  const separator = load<u8>(start, 10);
  const after = inline.always(skipTime(time, end));
  if (after === DECLINED || (separator !== SPACE && separator !== LETTER_T)) return DECLINED;
  const last = inline.always(withoutZeros(time, after));
  if (!inline.always(startsWithDate(start)) || last > time + 9 + scale || isInstant === (after === end))
    return DECLINED;

  const offset = isInstant ? inline.always(offsetOf(after, end, isStrict)) : 0;
  if (offset === NO_OFFSET) return DECLINED;
  const canonicalSeparator = isInstant ? LETTER_T : SPACE;
  if (separator === canonicalSeparator && last + (isInstant as usize) === end) return KEPT;
  const next = inline.always(copy(start, last, out));
  if (offset !== 0) {
    const day = epochDay(pairAt(start) * 100 + pairAt(start + 2), pairAt(start + 5), pairAt(start + 8));
    const second = pairAt(time) * 3600 + pairAt(time + 3) * 60 + pairAt(time + 6);
    if (writeShifted(out, day, second - offset, 0, false) === DECLINED) return DECLINED;
    copy(time + 8, last, out + 19);
  }
  store<u8>(out, canonicalSeparator, 10);
  store<u8>(next, LETTER_Z);
  return next + (isInstant as usize);
}

/** The seconds may be up to a day out of their range. */
function writeShifted(out: usize, day: i32, second: i32, nano: u32, isInstant: bool): usize {
  const shift = i32(second >= SECONDS_PER_DAY) - i32(second < 0);
  if (day + shift < FIRST_DAY || day + shift > LAST_DAY) return DECLINED;
  return writeMoment(out, day + shift, second - shift * SECONDS_PER_DAY, nano, isInstant);
}

/** The value of each `DatePart` in the cell. */
const FIELDS = memory.data(64, 16);

function field(part: DatePart): i32 {
  return load<i32>(FIELDS + 4 * part);
}

function setField(part: DatePart, value: i32): void {
  store<i32>(FIELDS + 4 * part, value);
}

/** Takes a cell that fits a compiled pattern, and has a year that nobody would take for a code. */
export function checkPattern(
  start: usize,
  end: usize,
  out: usize,
  pattern: usize,
  kind: CheckKind,
  scale: i32,
  isStrict: bool,
): usize {
  for (let at: usize = 0; at < 64; at += 16) v128.store(FIELDS + at, i8x16.splat(0));
  setField(DatePart.Offset, NO_OFFSET);
  for (; load<u8>(pattern) !== DatePart.End; pattern += 2) {
    if (start >= end) return DECLINED;
    start = inline.always(readPart(load<u8>(pattern), load<u8>(pattern, 1), start, end, isStrict));
    if (start === DECLINED) return DECLINED;
  }
  const year = field(DatePart.Year);
  const month = field(DatePart.Month);
  if (start !== end || ((year < 1800 || year > 2199) && year !== 9999)) return DECLINED;
  if (!isDate(year, month, field(DatePart.Day))) return DECLINED;
  const day = epochDay(year, month, field(DatePart.Day));

  const hour = field(DatePart.Hour) + field(DatePart.HourOfHalf) + field(DatePart.Half);
  if (hour > 23 || field(DatePart.Minute) > 59 || field(DatePart.Second) > 59) return DECLINED;
  const second = hour * 3600 + field(DatePart.Minute) * 60 + field(DatePart.Second);
  const nano = field(DatePart.Fraction);
  const offset = field(DatePart.Offset);
  const isInstant = kind === CheckKind.Instant;
  if (isInstant === (offset === NO_OFFSET)) return DECLINED;
  if (kind === CheckKind.Date) return second + nano === 0 ? writeDate(out, day) : DECLINED;
  if (nano % (tenTo(9 - scale) as i32) !== 0) return DECLINED;
  return writeShifted(out, day, second - (isInstant ? offset : 0), nano, isInstant);
}

/** Returns the address after the part, or DECLINED. */
function readPart(part: DatePart, operand: u8, start: usize, end: usize, isStrict: bool): usize {
  switch (part) {
    case DatePart.Literal:
      return load<u8>(start) === operand ? start + 1 : DECLINED;
    case DatePart.MonthName:
      return readMonthName(start, end);
    case DatePart.Half: {
      const word = load<u16>(start) | 0x20_20;
      const isAfternoon = word === 0x6d_70;
      setField(part, isAfternoon ? 12 : 0);
      return isAfternoon || word === 0x6d_61 ? start + 2 : DECLINED;
    }
    case DatePart.Fraction: {
      const last = skipDigits(start, end);
      if (last === start || last - start > 9) return DECLINED;
      setField(part, (digitsValue(start, last) * tenTo(9 - ((last - start) as i32))) as i32);
      return last;
    }
    case DatePart.Offset:
      setField(part, offsetOf(start, end, isStrict));
      return field(part) === NO_OFFSET ? DECLINED : end;
    default: {
      const last = inline.always(skipDigits(start, min(end, start + max<usize>(operand, 2))));
      if (last < start + operand) return DECLINED;
      const value = inline.always(digitsValue(start, last)) as i32;
      if (part === DatePart.HourOfHalf && (value < 1 || value > 12)) return DECLINED;
      setField(part, part === DatePart.HourOfHalf ? value % 12 : value);
      return last;
    }
  }
}

/** An English name in any case, whole or as three letters. */
function readMonthName(start: usize, end: usize): usize {
  for (let month = 1, first = 0; month <= 12; month++) {
    let same = 0;
    while (
      start + same < end &&
      MONTHS.charCodeAt(first + same) !== SPACE &&
      (load<u8>(start + same) | LOWER_CASE) === MONTHS.charCodeAt(first + same)
    )
      same++;
    if (same >= 3) {
      setField(DatePart.Month, month);
      const length: i32 = MONTHS.charCodeAt(first + same) === SPACE ? same : 3;
      return start + length;
    }
    while (MONTHS.charCodeAt(first++) !== SPACE);
  }
  return DECLINED;
}
