import type { Limits } from '../../../lib/core/target-column.js';

// A column such as `interval year` drops what is finer than its last field, with no error.

/** An interval is three separate amounts, as a month has no fixed number of days, nor a day of seconds. */
type Amounts = Record<'months' | 'days' | 'seconds', number>;

/** Each unit as the server lets it be spelled, with what one of it adds. */
const UNITS: readonly (readonly [RegExp, keyof Amounts, number])[] = [
  [/^(?:ms|millis)/, 'seconds', 1e-3],
  [/^(?:us|micro)/, 'seconds', 1e-6],
  [/^mil/, 'months', 12_000],
  [/^mon/, 'months', 1],
  [/^m/, 'seconds', 60],
  [/^c/, 'months', 1200],
  [/^dec/, 'months', 120],
  [/^y/, 'months', 12],
  [/^w/, 'days', 7],
  [/^d/, 'days', 1],
  [/^h/, 'seconds', 3600],
  [/^s/, 'seconds', 1],
];

interface Field {
  readonly name: string;
  /** Its bit in the upper half of the type's modifier. */
  readonly bit: number;
  readonly holds?: (amounts: Amounts) => boolean;
}

/** From the finest. */
const FIELDS: readonly Field[] = [
  { name: 'second', bit: 12 },
  { name: 'minute', bit: 11, holds: ({ seconds }) => seconds % 60 === 0 },
  { name: 'hour', bit: 10, holds: ({ seconds }) => seconds % 3600 === 0 },
  { name: 'day', bit: 3, holds: ({ seconds }) => seconds === 0 },
  { name: 'month', bit: 1, holds: ({ days, seconds }) => days === 0 && seconds === 0 },
  {
    name: 'year',
    bit: 2,
    holds: ({ months, days, seconds }) => months % 12 === 0 && days === 0 && seconds === 0,
  },
];

/** Years and months as `1-6`, a time as `1:30:15`, or a number with or without a unit. */
const PART =
  /(?<![\d.])([+-]?)(?:(\d+)-(\d+)(?:-(\d+))?|(\d+):(\d+)(?::([\d.]+))?|([\d.]+)\s*(?!ago)([a-su-z][a-z]*)?)/g;

/** For an interval, or an array of them, whose type ends at a field above seconds. */
export function intervalFieldsValidator(modifier: number): Limits['validate'] {
  const { name, holds } = FIELDS.find(({ bit }) => modifier & (1 << (16 + bit))) ?? {};
  if (name === undefined || !holds) return undefined;
  return (text) =>
    text.split(/[{},]/).every((item) => holds(amountsOf(item.toLowerCase(), name)))
      ? undefined
      : `is not a whole number of ${name}s, which is all that the column keeps`;
}

function amountsOf(text: string, lastField: string): Amounts {
  const amounts = { months: 0, days: 0, seconds: 0 };
  // In ISO 8601, an M before the T is a month, and no space follows a unit.
  const spaced = /^\W*p/.test(text)
    ? text.replace(/^[^t]*/, (date) => date.replace('m', 'mon')).replace(/t/, ' ')
    : text;
  for (const part of spaced.matchAll(PART)) {
    const [whole, minus, years, months, days = 0, hours, minutes, seconds = 0, number, unit] = part;
    const sign = minus === '-' ? -1 : 1;
    if (years !== undefined) {
      amounts.months += sign * (12 * Number(years) + Number(months));
      amounts.days += Number(days);
    } else if (hours !== undefined) {
      amounts.seconds += sign * (3600 * Number(hours) + 60 * Number(minutes) + Number(seconds));
    } else {
      const isBeforeTime = /^\s*[+-]?\d+:/.test(spaced.slice(part.index + whole.length));
      const word = unit ?? (isBeforeTime ? 'day' : lastField);
      const [, amount, size] = UNITS.find(([spelling]) => spelling.test(word)) ?? [];
      if (amount && size) amounts[amount] += sign * size * Number(number);
    }
  }
  // The server carries a fraction down to the next amount.
  amounts.days += 30 * (amounts.months % 1);
  amounts.seconds += 86_400 * (amounts.days % 1);
  return amounts;
}
