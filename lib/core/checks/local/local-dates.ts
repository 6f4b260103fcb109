import { quoted } from '../../errors.js';
import { advice, spelled } from '../../options/advice.js';
import { MONTHS } from '../../time/date-pattern.js';
import type { Spelling } from '../cell-check.js';
import { Evidence, type Respelled } from './evidence.js';

type Order = 'day' | 'month';

interface Fields {
  readonly year: string;
  /** The month and the day. With a `mark` (the separator), their order is unknown and must come from the column. */
  readonly first: string;
  readonly second: string;
  readonly mark?: string;
  readonly time: string | undefined;
}

const TIME = /^(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?:\s?([ap])m)?( ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?))?$/i;
const TAIL = String.raw`(?:(?:,? +|T)(\d\d?:.+))?$`;
const YEAR_LAST = new RegExp(String.raw`^(\d\d?)([-/.]|\. )(\d\d?)\2(\d{4}|\d\d)${TAIL}`);
const YEAR_FIRST = new RegExp(String.raw`^(\d{4})(?:([-/.])(\d\d?)\2(\d\d?)|年(\d\d?)月(\d\d?)日)${TAIL}`);
const NAMED = new RegExp(
  String.raw`^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?` +
    String.raw`(?:(\d\d?)(?:st|nd|rd|th|\.)?[- /]?([a-z]{3,9})\.?|([a-z]{3,9})\.?[- ](\d\d?)(?:st|nd|rd|th)?(?!\d))` +
    String.raw`,?[- /]?(\d{4}|\d\d)${TAIL}`,
  'i',
);
const MONTH_NAMES = MONTHS.toLowerCase().split(' ');

/** Dates in these shapes are as likely to be versions or part numbers. */
const CODE_LIKE = /^\d{4}([-.])(?:\d\1\d+|\d+\1\d)$|^\d+-\d+-\d\d$|^(?:\d\.\d+|\d+\.\d)\.\d\d$/;
const LIKELY_YEAR = /^(?:1[89]\d\d|2[01]\d\d|9999|\d\d)$/;

/** Reads the dates of one column of one file, however they are spelled. */
export class LocalDates {
  readonly evidence: Evidence<Order>;
  private readonly isStated: boolean;

  /** The order of day and month in the `date` pattern also applies to datetimes, and the reverse. */
  constructor({ date, datetime }: Spelling) {
    const letter = /^[^dMy]*([dM])/.exec((date ?? datetime)?.text ?? '')?.[1];
    this.isStated = letter !== undefined;
    this.evidence = new Evidence<Order>(this.isStated ? (letter === 'd' ? 'day' : 'month') : undefined);
  }

  /** Records a value. Returns whether it is a date whose order of day and month must be inferred. */
  see(cell: string): boolean {
    const fields = fieldsOf(cell.trim());
    if (!fields?.mark || fields.year.length === 2) return false;
    const order = orderOf(fields);
    if (order) this.evidence.addUnambiguous(order, cell);
    else if (Number(fields.first) !== Number(fields.second)) this.evidence.addAmbiguous(cell);
    return true;
  }

  /** Returns undefined if the value is not a date. With `isGuessed`, a value that could be a code does not count as one. */
  read(cell: string, isGuessed: boolean): Respelled | undefined {
    const text = cell.trim();
    const fields = fieldsOf(text);
    if (!fields) {
      return !isGuessed && /^\d{5}(?:[.,]\d+)?$/.test(text)
        ? { refusal: "is not a date, but may be a spreadsheet's count of days; save the cells as dates" }
        : undefined;
    }
    const { year, first, second, mark } = fields;
    const time = fields.time === undefined ? '' : isoTime(fields.time);
    if (time === undefined || (isGuessed && (CODE_LIKE.test(text) || !LIKELY_YEAR.test(year))))
      return undefined;
    const option = time ? 'datetime' : 'date';
    if (year.length === 2)
      return { refusal: `has no century; ${advice('in', option, 'PATTERN')}, where yy is 1969 to 2068` };

    const { evidence } = this;
    const own = mark ? orderOf(fields) : undefined;
    const isOrdered = mark !== undefined && Number(first) !== Number(second);
    const order = isOrdered ? (own ?? evidence.reading) : 'month';
    if (!order || (own && !evidence.addUnambiguous(own, cell))) {
      const choice = `${advice('in', 'date', ['dd', 'MM', 'yyyy'].join(mark))} or ${spelled('in', 'date', ['MM', 'dd', 'yyyy'].join(mark))}${time ? ', or the datetime option' : ''}`;
      if (!order) return { refusal: `could have the day or the month first; ${choice}` };
      const other = this.isStated ? 'the stated pattern' : `${quoted(evidence.example!)} in the same column`;
      return { refusal: `has the ${order} first, unlike ${other}; ${choice}` };
    }
    const [month, day] = order === 'day' ? [second, first] : [first, second];
    const iso = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}${time && ` ${time}`}`;
    // A date whose day and month are equal needs no guess.
    if (iso === text || (isOrdered ? this.isStated : mark !== undefined)) return { text: iso };
    const how = isOrdered ? `as dates with the ${order} first` : 'as dates';
    return { text: iso, how, option };
  }
}

/**
 * A pattern that reads cells of this one's shape as `LocalDates` does, and that needs no other warning. A cell with its
 * day or month in an unknown order, a weekday or an ordinal has none.
 */
export function patternLike(cell: string, order: Order | undefined): string | undefined {
  const { mark, time = '', first, second } = fieldsOf(cell)!;
  const date = cell.slice(0, cell.length - time.length);
  if (mark && (!order || Number(first) === Number(second))) return undefined;
  // A year first and single digits may be a code.
  const isPadded = /^\d{4}[-.]/.test(date);
  const letters = isPadded
    ? ['MM', 'dd']
    : mark && order === 'day'
      ? ['d', 'M']
      : /[a-z]{3}/i.test(date)
        ? ['d']
        : ['M', 'd'];
  const shape = date.replace(/\d+|[a-z]+/gi, (run) => {
    if (/^\d/.test(run)) return run.length === 4 ? 'yyyy' : run.length > 2 ? '?' : (letters.shift() ?? '?');
    return run === 'T'
      ? "'T'"
      : MONTH_NAMES.some((name) => [name, name.slice(0, 3)].includes(run.toLowerCase()))
        ? 'MMM'
        : '?';
  });
  const [, seconds, fraction, half, zone] =
    /^\d+:\d+(:\d+)?(?:([.,])\d+)?(?:( ?)[ap]m)?(?:( ?)(?:Z|[-+][\d:]+))?$/i.exec(time) ??
    (time ? ['', '?'] : []);
  if (shape.includes('?') || seconds === '?') return undefined;
  if (!time) return shape;
  const clock = `${half === undefined ? 'H' : 'h'}:mm${seconds ? ':ss' : ''}${fraction ? `${fraction}S` : ''}`;
  return `${shape}${clock}${half === undefined ? '' : `${half}a`}${zone === undefined ? '' : `${zone}X`}`;
}

/** Converts a time of day, which may lack seconds or use AM and PM, to ISO 8601. */
export function isoTime(text: string): string | undefined {
  const [, given, minute, second = '00', fraction, half, offset = ''] = TIME.exec(text) ?? [];
  const stated = Number(given);
  if (given === undefined || (half && (stated < 1 || stated > 12))) return undefined;
  const hour = half ? (stated % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : stated;
  return `${String(hour).padStart(2, '0')}:${minute}:${second}${fraction ? `.${fraction}` : ''}${offset}`;
}

function fieldsOf(text: string): Fields | undefined {
  let match = YEAR_LAST.exec(text);
  if (match) {
    const [, first, mark, second, year, time] = match;
    if (Number(first) > 31 || Number(second) > 31 || (Number(first) > 12 && Number(second) > 12))
      return undefined;
    return { year: year!, first: first!, second: second!, mark, time };
  }
  if ((match = YEAR_FIRST.exec(text)))
    return { year: match[1]!, first: match[3] ?? match[5]!, second: match[4] ?? match[6]!, time: match[7] };
  if (!(match = NAMED.exec(text))) return undefined;
  const name = (match[2] ?? match[3]!).toLowerCase();
  const month = MONTH_NAMES.findIndex((whole) => whole.startsWith(name)) + 1;
  if (month === 0) return undefined;
  return { year: match[5]!, first: String(month), second: match[1] ?? match[4]!, time: match[6] };
}

function orderOf({ first, second }: Fields): Order | undefined {
  return Number(first) > 12 ? 'day' : Number(second) > 12 ? 'month' : undefined;
}
