import { parseDecimal, withoutTrailingZeros } from './numbers.js';
import { readIso } from './time/iso.js';
import { isDate, Moment } from './time/moment.js';
import { isInteger, type TypeName } from './types.js';

/** The kinds of value that have one exact order in every database. */
export type OrderKind = 'number' | 'moment' | 'text';

/** Keeps the seconds of every date, and the magnitude of every number, positive and of one width. */
const BIAS = 2e15;
const LOWEST = '';
const HIGHEST = '~';

const moment = new Moment();

export function orderKindOf(type: TypeName): OrderKind | undefined {
  if (isInteger(type) || type === 'DECIMAL') return 'number';
  if (type === 'DATE' || type === 'DATETIME' || type === 'TIMESTAMPTZ') return 'moment';
  return type === 'TEXT' ? 'text' : undefined;
}

/**
 * ASCII that sorts as the value does, however that is spelled. Text is in the order of its code points, and what is
 * not of its kind comes last.
 */
export function ordinalOf(kind: OrderKind, text: string): string {
  if (kind === 'text') return hexOf(text);
  const ordinal = kind === 'number' ? numberOrdinal(text.trim()) : momentOrdinal(Buffer.from(text.trim()));
  return ordinal ?? (/^-inf/i.test(text) ? LOWEST : HIGHEST);
}

export function hexOf(text: string): string {
  return Buffer.from(text).toString('hex');
}

function numberOrdinal(text: string): string | undefined {
  const parts = parseDecimal(text);
  if (!parts) return undefined;
  const { negative, digits, exponent } = withoutTrailingZeros(parts);
  if (digits === '') return '1';
  const size = `${BIAS + digits.length + exponent}${digits}`;
  return negative ? `0${size.replace(/\d/g, (digit) => String(9 - Number(digit)))}${HIGHEST}` : `2${size}`;
}

function momentOrdinal(bytes: Buffer): string | undefined {
  if (!readIso(bytes, 0, bytes.length, moment) || !moment.hasDate) return undefined;
  if (!isDate(moment.year, moment.month, moment.day)) return undefined;
  return `${BIAS + moment.seconds - moment.offset}${1e9 + moment.nanos}`;
}
