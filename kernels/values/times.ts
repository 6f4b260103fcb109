import { COLON, MINUS, POINT, SPACE, writeWord, ZERO } from './bytes';
import { digitsValue, skipDigits, tenTo, writePadded, writeUnsigned } from './integers';

// Dates count days from 1970-01-01, in the proleptic Gregorian calendar, in which 1 BC is year 0.

export const SECONDS_PER_DAY = 86_400;
export const LETTER_T: u8 = 0x54;
export const LETTER_Z: u8 = 0x5a;
/** More than the longest canonical text of a date, a time or both. */
export const MOST_TIME_BYTES: usize = 48;

const LETTER_C: u8 = 0x43;
const LETTER_Y: u8 = 0x79;

/** Days are counted inside from 1 March of the year -4800, which starts a cycle of 400 years. */
const YEAR_BIAS = 4800;
const DAYS_BEFORE_1970: u32 = 2_472_632;
const DAYS_IN_400_YEARS: u32 = 146_097;

/** What `readMoment` or `readTime` found. A time's seconds may be negative or past a day. */
export let days: i32 = 0;
export let seconds: i32 = 0;
export let nanos: i32 = 0;

/** The value of two digits. */
export function pairAt(at: usize): i32 {
  return (load<u8>(at) as i32) * 10 + (load<u8>(at, 1) as i32) - 11 * (ZERO as i32);
}

/** For years from 4799 BC to 5,874,897. */
export function epochDay(year: i32, month: i32, day: i32): i32 {
  const years = (year + YEAR_BIAS - i32(month <= 2)) as u32;
  const sinceMarch = (month - 3 + 12 * i32(month <= 2)) as u32;
  const leapDays = (years >> 2) - years / 100 + years / 400;
  return ((years * 365 + leapDays + (153 * sinceMarch + 2) / 5 - DAYS_BEFORE_1970) as i32) + day - 1;
}

export function isDate(year: i32, month: i32, day: i32): bool {
  if (((month - 1) as u32) >= 12 || day < 1) return false;
  if (month !== 2) return day <= 30 + ((month + (month >> 3)) & 1);
  return day <= 28 + i32(year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0));
}

/** Whether a canonical DATE, DATETIME or TIMESTAMPTZ is `infinity` or `-infinity`. */
export function isInfinite(end: usize): bool {
  return load<u8>(end - 1) === LETTER_Y;
}

/** Reads a canonical and finite DATE, DATETIME or TIMESTAMPTZ into `days`, `seconds` and `nanos`. */
export function readMoment(start: usize, end: usize): void {
  let dash = start + 4;
  let year = pairAt(start) * 100 + pairAt(start + 2);
  for (; dash < end && load<u8>(dash) !== MINUS; dash++) year = year * 10 + (load<u8>(dash) as i32) - ZERO;
  if (load<u8>(end - 1) === LETTER_C) {
    year = 1 - year;
    end -= 3;
  }
  days = inline.always(epochDay(year, pairAt(dash + 1), pairAt(dash + 4)));
  seconds = nanos = 0;
  if (dash + 6 < end) inline.always(readClock(pairAt(dash + 7), dash + 9, end));
}

/** Reads a canonical TIME into `seconds` and `nanos`, which have the same sign. */
export function readTime(start: usize, end: usize): void {
  const isNegative = load<u8>(start) === MINUS;
  if (isNegative) start++;
  const colon = skipDigits(start, end);
  readClock(digitsValue(start, colon) as i32, colon, end);
  if (!isNegative) return;
  seconds = -seconds;
  nanos = -nanos;
}

function readClock(hour: i32, colon: usize, end: usize): void {
  seconds = hour * 3600 + pairAt(colon + 1) * 60 + pairAt(colon + 4);
  nanos = 0;
  const first = colon + 7;
  if (first >= end) return;
  const last = min(end - ((load<u8>(end - 1) === LETTER_Z) as usize), first + 9);
  nanos = (inline.always(digitsValue(first, last)) * tenTo(9 - ((last - first) as i32))) as i32;
}

function writeField(out: usize, separator: u8, value: u32): usize {
  const tens = (value * 103) >> 10;
  store<u32>(out, ((separator as u32) | (tens << 8) | ((value - 10 * tens) << 16)) + 0x30_30_00);
  return out + 3;
}

/** Writes year, month and day, without the era. */
export function writeDateFields(out: usize, year: u32, month: u32, day: u32): usize {
  out = year < 10_000 ? inline.always(writePadded(out, year, 4)) : writeUnsigned(out, year as u64);
  return inline.always(writeField(inline.always(writeField(out, MINUS, month)), MINUS, day));
}

function writeDay(out: usize, day: i32): usize {
  const count = (day as u32) + DAYS_BEFORE_1970;
  const cycles = count / DAYS_IN_400_YEARS;
  const inCycle = count - cycles * DAYS_IN_400_YEARS;
  const years = (inCycle - inCycle / 1460 + inCycle / 36_524 - inCycle / 146_096) / 365;
  const inYear = inCycle - (365 * years + (years >> 2) - years / 100);
  const sinceMarch = (5 * inYear + 2) / 153;
  const isNextYear = u32(sinceMarch >= 10);
  const year = ((cycles * 400 + years + isNextYear) as i32) - YEAR_BIAS;
  const dayOfMonth = inYear - (153 * sinceMarch + 2) / 5 + 1;
  return inline.always(
    writeDateFields(out, year > 0 ? year : 1 - year, sinceMarch + 3 - 12 * isNextYear, dayOfMonth),
  );
}

function writeEra(out: usize, day: i32): usize {
  const firstDay = -719_162;
  return day < firstDay ? writeWord(out, ' BC') : out;
}

/** Writes a canonical DATE, from 4799 BC on. */
export function writeDate(out: usize, day: i32): usize {
  return writeEra(writeDay(out, day), day);
}

/** Writes a canonical TIME of under 100 hours. */
export function writeTime(out: usize, second: u32, nano: u32): usize {
  const minutes = second / 60;
  const hours = minutes / 60;
  store<u16>(out, (hours / 10 + ((hours % 10) << 8) + 0x30_30) as u16);
  out = inline.always(writeField(out + 2, COLON, minutes - hours * 60));
  out = inline.always(writeField(out, COLON, second - minutes * 60));
  if (nano === 0) return out;
  store<u8>(out, POINT);
  const tens = nano / 10;
  inline.always(writePadded(out + 1, tens, 8));
  const last = nano - 10 * tens;
  store<u8>(out, ZERO + last, 9);
  return last > 0 ? out + 10 : out + 9 - ((clz(load<u64>(out, 1) & 0x0f0f_0f0f_0f0f_0f0f) >> 3) as usize);
}

/** Writes a canonical DATETIME, or a TIMESTAMPTZ if it `isInstant`. */
export function writeMoment(out: usize, day: i32, second: u32, nano: u32, isInstant: bool): usize {
  out = writeDay(out, day);
  store<u8>(out, isInstant ? LETTER_T : SPACE);
  out = writeTime(out + 1, second, nano);
  store<u8>(out, LETTER_Z);
  return writeEra(out + (isInstant as usize), day);
}
