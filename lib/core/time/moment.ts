/**
 * The fields of a date, a time or both, in the proleptic Gregorian calendar; 1 BC is year 0.
 * One instance is reused for every cell of a column.
 */
export class Moment {
  hasDate = false;
  year = 0;
  month = 0;
  day = 0;
  hasTime = false;
  /** A TIME that is a negative duration. */
  negative = false;
  hour = 0;
  minute = 0;
  second = 0;
  nanos = 0;
  /** The fraction has a non-zero digit after the ninth. */
  finerThanNanos = false;
  hasOffset = false;
  /** Seconds east of UTC. */
  offset = 0;

  clear(): void {
    this.hasDate = this.hasTime = this.hasOffset = this.negative = this.finerThanNanos = false;
    this.year = 1970;
    this.month = this.day = 1;
    this.hour = this.minute = this.second = this.nanos = this.offset = 0;
  }

  get secondOfDay(): number {
    return this.hour * 3600 + this.minute * 60 + this.second;
  }

  set secondOfDay(seconds: number) {
    this.hour = (seconds / 3600) | 0;
    this.minute = ((seconds / 60) | 0) % 60;
    this.second = (seconds | 0) % 60;
  }

  /** Moves a date and time by less than a day. */
  add(seconds: number): void {
    const total = this.secondOfDay + seconds;
    const day = this.day + (total < 0 ? -1 : total >= 86_400 ? 1 : 0);
    if (day < 1 || day > 28) {
      this.seconds += seconds;
      return;
    }
    this.secondOfDay = total - (day - this.day) * 86_400;
    this.day = day;
  }

  /** Wall-clock seconds since 1970-01-01 00:00:00, ignoring the offset. */
  get seconds(): number {
    return epochDay(this.year, this.month, this.day) * 86_400 + this.secondOfDay;
  }

  set seconds(seconds: number) {
    const days = Math.floor(seconds / 86_400);
    this.secondOfDay = seconds - days * 86_400;
    let year = 1970 + Math.floor(days / 365.2425) + 1;
    while (epochDay(year, 1, 1) > days) year--;
    let day = days - epochDay(year, 1, 1) + 1;
    let month = 1;
    while (day > daysInMonth(year, month)) day -= daysInMonth(year, month++);
    this.year = year;
    this.month = month;
    this.day = day;
  }
}

const DAYS_IN_MONTH = Uint8Array.of(0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31);
const DAYS_BEFORE_MONTH = Uint16Array.of(0, 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334);

/** Years counted from this multiple of 400 are positive, so integer division rounds them down. */
const YEAR_BIAS = 4800;
const LEAP_DAYS_BEFORE_1970 = leapDaysThrough(1969);

function leapDaysThrough(year: number): number {
  const years = year + YEAR_BIAS;
  const centuries = (years / 100) | 0;
  return (years >> 2) - centuries + (centuries >> 2);
}

function daysInMonth(year: number, month: number): number {
  const isLeap = month === 2 && year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  return isLeap ? 29 : DAYS_IN_MONTH[month]!;
}

export function isDate(year: number, month: number, day: number): boolean {
  return month >= 1 && month <= 12 && day >= 1 && (day <= 28 || day <= daysInMonth(year, month));
}

/** Days since 1970-01-01, for years from 4799 BC. */
export function epochDay(year: number, month: number, day: number): number {
  const leapDays = leapDaysThrough(month > 2 ? year : year - 1) - LEAP_DAYS_BEFORE_1970;
  return (year - 1970) * 365 + leapDays + DAYS_BEFORE_MONTH[month]! + day - 1;
}

/** For each number of digits after the seconds, the nanoseconds that the last one counts. */
export const NANOS_PER_DIGIT = Int32Array.of(1e9, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 100, 10, 1);
