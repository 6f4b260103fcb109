import { FIRST_YEAR, LAST_DATE_YEAR, LAST_TIMESTAMP_YEAR } from '../../../core/checks/fit-moment.js';
import { MAX_ISO_BYTES, writeIso } from '../../../core/time/iso.js';
import { epochDay, isDate, Moment } from '../../../core/time/moment.js';
import type { Bytes } from '../bytes.js';
import { MILLION, millionsOf, restOf } from './number-texts.js';
import { OUT_OF_RANGE, type ValueText, writeAscii } from './texts.js';

const DAY = 86_400;
const JULIAN_1970 = 2_440_588;
const FIRST_GREGORIAN_DAY = epochDay(1582, 10, 15);

const FIRST_DAY = epochDay(FIRST_YEAR, 1, 1);
const LAST_DATE_DAY = epochDay(LAST_DATE_YEAR, 12, 31);
const LAST_TIMESTAMP_DAY = epochDay(LAST_TIMESTAMP_YEAR, 12, 31);

/** DuckDB keeps its infinities as the largest integer and its negative. */
const LARGEST = 0x7fff_ffff;

const moment = new Moment();

/**
 * Reads a 64-bit count of seconds with `scale` decimal places. Returns the whole seconds, and leaves the fraction in
 * `moment`.
 */
function secondsAt(view: DataView, at: number, scale: number): number {
  const low = view.getUint32(at, true);
  const millions = millionsOf(view.getInt32(at + 4, true), low);
  const rest = restOf(low, millions);
  if (scale === 6) {
    moment.nanos = rest * 1000;
    return millions;
  }
  if (scale === 3) {
    moment.nanos = (rest % 1000) * MILLION;
    return millions * 1000 + Math.floor(rest / 1000);
  }
  const seconds = Math.floor(millions / 1000);
  moment.nanos = ((millions - seconds * 1000) * MILLION + rest) | 0;
  return seconds;
}

function writeTimestamp({ bytes }: Bytes, at: number, seconds: number, isUtc: boolean): number {
  if (seconds < FIRST_DAY * DAY || seconds >= (LAST_TIMESTAMP_DAY + 1) * DAY) return OUT_OF_RANGE;
  moment.hasDate = moment.hasTime = true;
  moment.hasOffset = isUtc;
  moment.seconds = seconds;
  return writeIso(bytes, at, moment);
}

function temporal(write: ValueText['write']): ValueText {
  return { most: MAX_ISO_BYTES, perByte: 0, write };
}

export function date(hasInfinity: boolean): ValueText {
  return temporal(({ view }, start, _end, to, at) => {
    const day = view.getInt32(start, true);
    if (hasInfinity && Math.abs(day) === LARGEST)
      return writeAscii(to, at, day < 0 ? '-infinity' : 'infinity');
    if (day < FIRST_DAY || day > LAST_DATE_DAY) return OUT_OF_RANGE;
    moment.hasDate = true;
    moment.hasTime = false;
    moment.seconds = day * DAY;
    return writeIso(to.bytes, at, moment);
  });
}

/** Milliseconds take 32 bits, and the finer units 64. */
export function time(scale: number): ValueText {
  return temporal(({ view }, start, _end, { bytes }, at) => {
    moment.clear();
    if (scale === 3) moment.nanos = (view.getUint32(start, true) % 1000) * MILLION;
    const seconds =
      scale === 3 ? Math.floor(view.getInt32(start, true) / 1000) : secondsAt(view, start, scale);
    if (seconds < 0 || seconds + Math.sign(moment.nanos) > DAY) return OUT_OF_RANGE;
    moment.hasTime = true;
    moment.secondOfDay = seconds;
    return writeIso(bytes, at, moment);
  });
}

export function timestamp(scale: number, isUtc: boolean, hasInfinity: boolean): ValueText {
  return temporal(({ view }, start, _end, to, at) => {
    if (hasInfinity) {
      const high = view.getInt32(start + 4, true);
      const low = view.getInt32(start, true);
      if (high === LARGEST && low === -1) return writeAscii(to, at, 'infinity');
      if (high === ~LARGEST && low === 1) return writeAscii(to, at, '-infinity');
    }
    return writeTimestamp(to, at, secondsAt(view, start, scale), isUtc);
  });
}

/** The nanoseconds of a day, then its Julian number. */
export function int96(isUtc: boolean): ValueText {
  return temporal(({ view }, start, _end, to, at) => {
    const day = view.getInt32(start + 8, true) - JULIAN_1970;
    return writeTimestamp(to, at, day * DAY + secondsAt(view, start, 9), isUtc);
  });
}

/** A count of seconds to `scale` places, as hours, minutes and seconds. The hours go on past a day. */
export function duration(scale: number): ValueText {
  const unit = 10n ** BigInt(scale);
  return temporal(({ view }, start, _end, to, at) => {
    const count = view.getBigInt64(start, true);
    const size = count < 0n ? -count : count;
    const seconds = size / unit;
    const clock = [seconds / 3600n, (seconds / 60n) % 60n, seconds % 60n]
      .map((part) => String(part).padStart(2, '0'))
      .join(':');
    const fraction = `.${String(size % unit).padStart(scale, '0')}`.replace(/\.?0*$/, '');
    return writeAscii(to, at, `${count < 0n ? '-' : ''}${clock}${fraction}`);
  });
}

/** Converts dates before 1582-10-15 to the Julian calendar. */
export function julian({ write }: ValueText): ValueText {
  return temporal((from, start, end, to, at) => {
    const written = write(from, start, end, to, at);
    if (written === OUT_OF_RANGE || moment.year > 1582) return written;
    const day = epochDay(moment.year, moment.month, moment.day);
    if (day >= FIRST_GREGORIAN_DAY) return written;
    // Years are counted from March of 4801 BC, so that a leap day ends one.
    const days = day + JULIAN_1970 + 32_082;
    const years = Math.floor((4 * days + 3) / 1461);
    const dayOfYear = days - Math.floor((1461 * years) / 4);
    const months = Math.floor((5 * dayOfYear + 2) / 153);
    moment.day = dayOfYear - Math.floor((153 * months + 2) / 5) + 1;
    moment.month = ((months + 2) % 12) + 1;
    moment.year = years - 4800 + (months < 10 ? 0 : 1);
    return isDate(moment.year, moment.month, moment.day) ? writeIso(to.bytes, at, moment) : OUT_OF_RANGE;
  });
}
