import { copyBytes, digitsValue, skipDigits, SPACE, startsWithBytes, TAB, writeDigits } from '../ascii.js';
import { quoted, WindlassError } from '../errors.js';
import { compilePattern } from './compile-pattern.js';
import { readFraction, readOffset } from './iso.js';
import { epochDay, type Moment } from './moment.js';

export const MONTHS = 'January February March April May June July August September October November December';
const WEEKDAYS = 'Thursday Friday Saturday Sunday Monday Tuesday Wednesday';
const FIELDS = { M: 'month', d: 'day', H: 'hour', m: 'minute', s: 'second' } as const;

/** Two-digit years from this one on are in the 1900s, as in POSIX. */
const CENTURY_PIVOT = 69;

/** Java puts a two-digit year at most this many years back. */
const JAVA_YEARS_BACK = 80;

/** The longest year of any database. */
const MOST_DIGITS = 7;

const MAX_CHARACTERS = 1000;

/** A run of one letter, or literal text. `read` and `write` return the next offset; `read` fails with -1. */
interface Part {
  readonly read: (bytes: Buffer, start: number, end: number, moment: Moment) => number;
  readonly write: (bytes: Buffer, start: number, moment: Moment) => number;
}

/** A date pattern in the letters of Java's SimpleDateFormat, read strictly: nothing rolls over. */
export class DatePattern {
  /** No value is written longer than this. */
  readonly maxBytes: number;
  /** The last year that the pattern can write and read back. */
  readonly lastYear: number;
  /** The pattern for the kernel, unless it has a part that the kernel lacks. */
  readonly compiled: Uint8Array | undefined;
  private readonly parts: Part[];
  private readonly letters = new Set<string>();

  /** With `javaWidths`, a number may have any width and follow blanks, as Java allows. */
  constructor(
    readonly text: string,
    javaWidths = false,
  ) {
    if (text.length > MAX_CHARACTERS) this.refuse(`is longer than ${MAX_CHARACTERS} characters`);
    const tokens = text.match(/([a-zA-Z])\1*|'(?:[^']|'')*'?|[^a-zA-Z']+/g) ?? [];
    this.maxBytes = Buffer.byteLength(text) + 10 * tokens.length;
    let lastYear = 9999;
    this.parts = tokens.map((token, index) => {
      if (!/^[a-zA-Z]/.test(token)) return literal(this.unquote(token));
      this.letters.add(token[0]!);
      const beforeDigits = /^(?:[ydHhmsS]|M{1,2}$)/.test(tokens[index + 1] ?? '');
      const isOpenEnded = javaWidths && !beforeDigits;
      if (isOpenEnded && token.startsWith('yyy')) lastYear = Infinity;
      const part =
        (javaWidths ? javaField(token[0]!, token.length, isOpenEnded) : undefined) ??
        field(token[0]!, token.length, beforeDigits) ??
        this.refuse(`has the unknown letter ${token[0]}`);
      return javaWidths ? afterBlanks(part) : part;
    });
    this.lastYear = lastYear;
    if (this.letters.has('h') !== this.letters.has('a')) this.refuse('needs both h and a, or H for 24 hours');
    if (!this.letters.has('y') || !this.letters.has('M')) this.refuse('needs a year (yyyy) and a month (MM)');
    this.compiled = javaWidths ? undefined : compilePattern(tokens, (token) => this.unquote(token));
  }

  get hasOffset(): boolean {
    return this.letters.has('X') || this.letters.has('Z');
  }

  read(bytes: Buffer, start: number, end: number, moment: Moment): boolean {
    moment.clear();
    moment.hasDate = true;
    moment.hasTime = this.letters.has('H') || this.letters.has('h');
    let at = start;
    for (const part of this.parts) {
      at = part.read(bytes, at, end, moment);
      if (at < 0) return false;
    }
    // There is no year 0000.
    if (moment.year === 0) moment.month = 0;
    return at === end;
  }

  write(bytes: Buffer, start: number, moment: Moment): number {
    let at = start;
    for (const part of this.parts) at = part.write(bytes, at, moment);
    return at;
  }

  private unquote(token: string): string {
    if (!token.startsWith("'")) return token;
    if (token.split("'").length % 2 === 0) this.refuse('has an unclosed quote');
    return /^'+$/.test(token) ? token.slice(token.length / 2) : token.slice(1, -1).replaceAll("''", "'");
  }

  private refuse(problem: string): never {
    throw new WindlassError('USAGE', `the date pattern ${quoted(this.text)} ${problem}`);
  }
}

function field(letter: string, count: number, beforeDigits: boolean): Part | undefined {
  const flexible = beforeDigits ? count : 1;
  const widest = beforeDigits ? count : Math.max(count, 2);
  switch (letter) {
    case 'y':
      return count === 2
        ? digits(
            2,
            2,
            2,
            ({ year }) => year % 100,
            (moment, value) => {
              moment.year = value + (value < CENTURY_PIVOT ? 2000 : 1900);
            },
          )
        : digits(
            4,
            4,
            4,
            ({ year }) => year,
            (moment, value) => (moment.year = value),
          );
    case 'M':
    case 'd':
    case 'H':
    case 'm':
    case 's': {
      if (letter === 'M' && count > 2) {
        return words(
          MONTHS,
          count,
          ({ month }) => month - 1,
          (moment, index) => (moment.month = index + 1),
        );
      }
      const name = FIELDS[letter];
      return digits(
        flexible,
        widest,
        count,
        (moment) => moment[name],
        (moment, value) => (moment[name] = value),
      );
    }
    case 'h':
      // The hour (1 to 12) and the AM/PM marker are added, so they may come in either order. Any other hour is forced
      // out of range.
      return digits(
        flexible,
        widest,
        count,
        ({ hour }) => hour % 12 || 12,
        (moment, value) => {
          moment.hour += value >= 1 && value <= 12 ? value % 12 : 99;
        },
      );
    case 'a':
      return words(
        'AM PM',
        2,
        ({ hour }) => (hour < 12 ? 0 : 1),
        (moment, index) => (moment.hour += 12 * index),
      );
    case 'E':
      return words(
        WEEKDAYS,
        count,
        ({ year, month, day }) => ((epochDay(year, month, day) % 7) + 7) % 7,
        () => {},
      );
    case 'S':
      return count <= 9 ? fraction(count, beforeDigits) : undefined;
    case 'X':
    case 'Z':
      return { read: readOffset, write: literal(letter === 'X' ? 'Z' : '+0000').write };
    default:
      return undefined;
  }
}

/**
 * Returns a field with Java's lenient widths. Seconds stay strict, because WindGate ignores a third digit and Java
 * reads it.
 */
function javaField(letter: string, count: number, isOpenEnded: boolean): Part | undefined {
  if (letter === 'y' && count === 2) {
    const first = new Date().getFullYear() - JAVA_YEARS_BACK;
    return digits(
      2,
      2,
      2,
      ({ year }) => year % 100,
      (moment, value) => (moment.year = first + ((value + 100 - (first % 100)) % 100)),
    );
  }
  const isNumeric = letter === 'y' ? count > 2 : 'dHm'.includes(letter) || (letter === 'M' && count <= 2);
  if (!isOpenEnded || !isNumeric) return undefined;
  const name = letter === 'y' ? 'year' : FIELDS[letter as keyof typeof FIELDS];
  return digits(
    1,
    MOST_DIGITS,
    count,
    (moment) => moment[name],
    (moment, value) => (moment[name] = value),
  );
}

function afterBlanks({ read, write }: Part): Part {
  return {
    read(bytes, start, end, moment) {
      let at = start;
      while (at < end && (bytes[at] === SPACE || bytes[at] === TAB)) at++;
      return read(bytes, at, end, moment);
    },
    write,
  };
}

function literal(text: string): Part {
  const word = Buffer.from(text);
  return {
    read: (bytes, start, end) => (startsWithBytes(bytes, start, end, word) ? start + word.length : -1),
    write: (bytes, start) => copyBytes(word, 0, word.length, bytes, start),
  };
}

function digits(
  fewest: number,
  most: number,
  written: number,
  get: (moment: Moment) => number,
  set: (moment: Moment, value: number) => unknown,
): Part {
  return {
    read(bytes, start, end, moment) {
      const stop = skipDigits(bytes, start, Math.min(start + most, end));
      set(moment, digitsValue(bytes, start, stop));
      return stop - start >= fewest ? stop : -1;
    },
    write: (bytes, start, moment) => writeDigits(bytes, start, get(moment), written),
  };
}

function fraction(count: number, beforeDigits: boolean): Part {
  return {
    read(bytes, start, end, moment) {
      const stop = skipDigits(bytes, start, beforeDigits ? Math.min(start + count, end) : end);
      return stop > start ? readFraction(bytes, start, stop, moment) : -1;
    },
    write: (bytes, start, { nanos }) =>
      writeDigits(bytes, start, Math.floor(nanos / 10 ** (9 - count)), count),
  };
}

/** English names, read in any case, whole or as three letters. */
function words(
  list: string,
  count: number,
  get: (moment: Moment) => number,
  set: (moment: Moment, index: number) => unknown,
): Part {
  const names = list.split(' ');
  const spellings = [...names, ...names.map((name) => name.slice(0, 3))].map((name) => name.toLowerCase());
  return {
    read(bytes, start, end, moment) {
      const text = bytes.toString('latin1', start, Math.min(start + 9, end)).toLowerCase();
      const index = spellings.findIndex((spelling) => text.startsWith(spelling));
      if (index < 0) return -1;
      set(moment, index % names.length);
      return start + spellings[index]!.length;
    },
    write: (bytes, start, moment) =>
      start + bytes.write(names[get(moment)]!.slice(0, count < 4 ? 3 : undefined), start),
  };
}
