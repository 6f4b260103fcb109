import { writeUtf8 } from './ascii.js';
import { MAX_WHOLE_DIGITS } from './checks/decimal.js';
import { decimalText, parseDecimal } from './numbers.js';
import { Scratch } from './scratch.js';
import { sortKeyEncoder } from './sort/sort-key.js';
import { readIso } from './time/iso.js';
import { isDate, Moment } from './time/moment.js';
import { hasDate, isInteger, type TypeName } from './types.js';

/** The kinds of value that have one exact order in every database. */
export type OrderKind = 'number' | 'moment' | 'text';

/** These sort before and after every sort key. The SQLite driver tests for `HIGHEST` in its SQL. */
const LOWEST = '';
const HIGHEST = '~';

/** Most numbers need no respelling. */
const PLAIN_NUMBER = /^-?[1-9]\d*(?:\.\d+)?$/;

const textKey = sortKeyEncoder('TEXT', 't');
const numberKey = sortKeyEncoder('DECIMAL', 'n');
const momentKey = sortKeyEncoder('TIMESTAMPTZ', 'd');
const moment = new Moment();
const scratch = new Scratch();

export function orderKindOf(type: TypeName): OrderKind | undefined {
  if (isInteger(type) || type === 'DECIMAL') return 'number';
  if (hasDate(type)) return 'moment';
  return type === 'TEXT' ? 'text' : undefined;
}

/** The sort key of a value in any spelling that a database gives. A value that is not of its kind sorts last. */
export function ordinalOf(kind: OrderKind, text: string): string {
  if (kind === 'text') return textKey(text);
  const ordinal = kind === 'number' ? numberOrdinal(text.trim()) : momentOrdinal(text.trim());
  return ordinal ?? (/^-inf/i.test(text) ? LOWEST : HIGHEST);
}

export function hexOf(text: string): string {
  return Buffer.from(text).toString('hex');
}

function numberOrdinal(text: string): string | undefined {
  if (PLAIN_NUMBER.test(text)) return numberKey(text);
  const number = parseDecimal(text);
  if (!number) return undefined;
  // No column holds a number past this limit, and writing out all its zeros could exhaust memory.
  const exponent = Math.max(-MAX_WHOLE_DIGITS, Math.min(number.exponent, MAX_WHOLE_DIGITS));
  return numberKey(decimalText({ negative: number.negative, digits: number.digits, exponent }));
}

function momentOrdinal(text: string): string | undefined {
  const { bytes } = scratch.reserve(3 * text.length);
  const isValid = readIso(bytes, 0, writeUtf8(text, bytes, 0), moment) && moment.hasDate;
  return isValid && isDate(moment.year, moment.month, moment.day) ? momentKey(text) : undefined;
}
