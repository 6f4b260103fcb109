import { quoted, WindlassError } from '../../core/errors.js';
import { decimalText, parseDecimal, rescale } from '../../core/numbers.js';
import { optionName } from '../../core/options/advice.js';
import { LOOK_BACK } from '../../core/options/incremental.js';
import { type OrderKind, orderKindOf } from '../../core/ordinal.js';
import { MAX_ISO_BYTES, readIso, writeIso } from '../../core/time/iso.js';
import { epochDay, Moment } from '../../core/time/moment.js';
import type { Zone } from '../../core/time/zone.js';
import type { Column, TypeName } from '../../core/types.js';

// The arithmetic of a window's start. Every value is canonical text.

const DAY = 86_400;
const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: DAY };
const FIRST_SECOND = epochDay(1, 1, 1) * DAY;

/** Refuses a column that cannot tell a watermark, and a look-back that does not suit it. */
export function kindOf({ name, type }: Column, lookBack: string): OrderKind {
  const kind = orderKindOf(type);
  if (!kind) {
    const message = `incremental needs an integer, decimal, date, timestamp or text column, but ${quoted(name)} is ${type}`;
    throw new WindlassError('USAGE', message);
  }
  const match = LOOK_BACK.exec(lookBack);
  if (lookBack === '0' || (match && kind === (match[2] ? 'moment' : 'number'))) return kind;
  const wanted = { number: 'a plain number', moment: 'a time such as 90s, 10m, 2h or 7d', text: 'left out' };
  throw new WindlassError(
    'USAGE',
    `${optionName('lookBack')} must be ${wanted[kind]}, as ${quoted(name)} is ${type}`,
  );
}

/** Not an infinity or NaN, nor a date outside the years 1 to 9999. */
export function isFiniteValue({ type }: Column, value: string): boolean {
  const kind = orderKindOf(type);
  return kind === 'text' || (kind === 'number' ? /^-?\d/ : /^\d{4}-.*[\dZ]$/).test(value);
}

export function refuseInfinite(column: Column, greatest: string): void {
  if (isFiniteValue(column, greatest)) return;
  const message = `the target's greatest ${quoted(column.name)} is ${quoted(greatest)}, which no new row can follow`;
  throw new WindlassError('BAD_VALUE', message);
}

/** The last date or time that a clock in any zone could show by now. */
export function latestPossibleOf(type: TypeName): string | undefined {
  return orderKindOf(type) === 'moment'
    ? later(`${new Date().toISOString().slice(0, 19)}Z`, DAY, type)
    : undefined;
}

/** A plain number is no time. */
export function secondsOf(lookBack: string): number {
  const [, count = 0, unit = 's'] = LOOK_BACK.exec(lookBack)!;
  return Number(count) * SECONDS[unit]!;
}

/** The least value of the target's column that is read again. */
export function windowStart(column: Column, watermark: string, lookBack: string, zone?: Zone): string {
  const kind = kindOf(column, lookBack);
  if (kind === 'text') return watermark;
  refuseInfinite(column, watermark);
  if (kind === 'number') return minus(watermark, lookBack);
  // Where clocks go back, later instants are stored as earlier times.
  const { seconds } = momentOf(watermark);
  const repeated =
    zone && column.type === 'DATETIME' ? zone.offsetAt(seconds - DAY) - zone.offsetAt(seconds + DAY) : 0;
  return earlier(watermark, secondsOf(lookBack) + Math.max(repeated, 0), column.type);
}

/** A value of the source's type, below which none can be stored in the target's column as `start` or more. */
export function sourceStart(
  start: string,
  target: Column,
  type: TypeName,
  { round, cutFractions, zone }: { round?: boolean; cutFractions?: boolean; zone?: Zone },
): string {
  if (orderKindOf(type) === 'moment')
    return earlier(start, (zone ? DAY : 0) + (round || cutFractions ? 1 : 0), type);
  return round && type !== 'TEXT' ? minus(start, `1e${Math.max(-(target.scale ?? 0), 0)}`) : start;
}

/** A value of the source's type, above which none can be stored in the target's column as less than `end`. */
export function sourceEnd(end: string, type: TypeName, { zone }: { zone?: Zone }): string {
  return orderKindOf(type) === 'moment' ? later(end, zone ? DAY : 0, type) : end;
}

function minus(...numbers: [string, string]): string {
  const parts = numbers.map((text) => parseDecimal(text)!);
  const scale = Math.max(0, ...parts.map(({ exponent }) => -exponent));
  const [from, amount] = parts.map(
    (each) => BigInt(rescale(each, scale).digits) * (each.negative ? -1n : 1n),
  );
  return decimalText(parseDecimal(`${from! - amount!}e-${scale}`)!);
}

function earlier(text: string, seconds: number, type: TypeName): string {
  const moment = momentOf(text);
  moment.seconds = Math.max(moment.seconds - seconds, FIRST_SECOND);
  moment.hasTime = type !== 'DATE';
  moment.hasOffset = type === 'TIMESTAMPTZ';
  const bytes = Buffer.alloc(MAX_ISO_BYTES);
  return bytes.toString('latin1', 0, writeIso(bytes, 0, moment));
}

function later(text: string, seconds: number, type: TypeName): string {
  return earlier(text, -seconds, type);
}

function momentOf(text: string): Moment {
  const moment = new Moment();
  readIso(Buffer.from(text), 0, text.length, moment);
  return moment;
}
