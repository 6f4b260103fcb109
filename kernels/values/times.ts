import { MINUS, POINT, SPACE, writeWord, ZERO } from './bytes';
import { digitsValue, skipDigits, tenTo, writePadded, writeUnsigned } from './integers';

// Dates count days from 1970-01-01, in the proleptic Gregorian calendar, in which 1 BC is year 0.

export const SECONDS_PER_DAY = 86_400;
export const LETTER_T: u8 = 0x54;
export const LETTER_Z: u8 = 0x5a;
/** More than the longest canonical text of a date, a time or both. */
export const MOST_TIME_BYTES: usize = 48;

/** The bytes of `00:00:00`. */
const MIDNIGHT: u64 = 0x3030_3a30_303a_3030;
const LETTER_C: u8 = 0x43;
const LETTER_Y: u8 = 0x79;

/** Days are counted inside from 1 March of the year -4800, which starts a cycle of 400 years. */
const YEAR_BIAS = 4800;
const DAYS_BEFORE_1970: u32 = 2_472_632;
const DAYS_IN_400_YEARS: u32 = 146_097;
/** The days from 1 March to 1 January. */
const JANUARY_FIRST: u32 = 306;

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

/** For each day from 1 March, the six bytes of `-MM-DD`. */
const MONTHS_AND_DAYS = memory.data(8 * 366, 8);
for (let inYear: u32 = 0; inYear < 366; inYear++) {
  const sinceMarch = (5 * inYear + 2) / 153;
  const out = writeField(MONTHS_AND_DAYS + 8 * inYear, MINUS, ((sinceMarch + 2) % 12) + 1);
  writeField(out, MINUS, inYear - (153 * sinceMarch + 2) / 5 + 1);
}

/** The digits of numbers below 100 that lie three bytes apart, each in two bytes. */
function splitPairs(values: u64): u64 {
  const tens = ((values * 103) >> 10) & 0x000f_0000_0f00_000f;
  return tens | ((values - tens * 10) << 8);
}

/** Centuries and years are counted in quarters of a day, which makes them all of one length. */
function writeDay(out: usize, day: i32): usize {
  const count = (day as u32) + DAYS_BEFORE_1970;
  const cycles = count / DAYS_IN_400_YEARS;
  const quarters: u32 = 4 * (count - cycles * DAYS_IN_400_YEARS) + 3;
  const centuries = quarters / DAYS_IN_400_YEARS;
  const inCentury: u32 = (quarters - centuries * DAYS_IN_400_YEARS) | 3;
  const years = inCentury / 1461;
  const inYear: u32 = (inCentury - years * 1461) >> 2;
  const year = ((cycles * 400 + centuries * 100 + years + u32(inYear >= JANUARY_FIRST)) as i32) - YEAR_BIAS;
  const shown = select<u32>(year, 1 - year, year > 0);
  if (shown < 10_000) {
    const hundreds: u32 = shown / 100;
    const digits = inline.always(splitPairs((hundreds | ((shown - 100 * hundreds) << 24)) as u64));
    store<u32>(out, ((digits & 0xffff) | ((digits >> 8) & 0xffff_0000) | 0x3030_3030) as u32);
    out += 4;
  } else out = writeUnsigned(out, shown as u64);
  store<u64>(out, load<u64>(MONTHS_AND_DAYS + 8 * inYear));
  return out + 6;
}

function writeEra(out: usize, day: i32): usize {
  const firstDay = -719_162;
  return day < firstDay ? writeWord(out, ' BC') : out;
}

/** Writes a canonical DATE, from 4799 BC on. */
export function writeDate(out: usize, day: i32): usize {
  return inline.always(writeEra(inline.always(writeDay(out, day)), day));
}

/** Writes a canonical TIME of under 100 hours. */
export function writeTime(out: usize, second: u32, nano: u32): usize {
  const minutes = second / 60;
  const hours = minutes / 60;
  const fields =
    (hours as u64) | (((minutes - hours * 60) as u64) << 24) | (((second - minutes * 60) as u64) << 48);
  store<u64>(out, inline.always(splitPairs(fields)) | MIDNIGHT);
  out += 8;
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
  out = inline.always(writeDay(out, day));
  store<u8>(out, isInstant ? LETTER_T : SPACE);
  out = inline.always(writeTime(out + 1, second, nano));
  store<u8>(out, LETTER_Z);
  return inline.always(writeEra(out + (isInstant as usize), day));
}
