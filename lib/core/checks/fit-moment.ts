import { advice, spelled } from '../options/advice.js';
import type { TargetColumn } from '../target-column.js';
import { type Moment, NANOS_PER_DIGIT } from '../time/moment.js';
import { roundingHint, type Rules } from './cell-check.js';

export type TemporalType = 'DATE' | 'TIME' | 'DATETIME' | 'TIMESTAMPTZ';

const NANOS_PER_SECOND = 1e9;

/** PostgreSQL's range, the widest of any database. */
export const FIRST_YEAR = -4713;
export const LAST_DATE_YEAR = 5_874_897;
export const LAST_TIMESTAMP_YEAR = 294_276;

const zoneHint = (): string => `name its zone, as in ${spelled('out', 'zone', 'Asia/Tokyo')}`;

/** Converts a parsed moment with a valid date to the column's zone and precision, in place. Returns the reason if it cannot. */
export function fitMoment(
  moment: Moment,
  type: TemporalType,
  targetColumn: TargetColumn,
  rules: Rules,
): string | undefined {
  if (moment.minute > 59 || moment.second > 59 || (moment.hasDate && moment.hour > 23)) {
    return 'is not a time of day';
  }
  if (moment.year < FIRST_YEAR) return outOfRange(type);
  const refusal = fitZone(moment, type, rules);
  if (refusal !== undefined) return refusal;

  const scale = targetColumn.scale ?? 9;
  const excess = moment.nanos % NANOS_PER_DIGIT[scale]!;
  const loses = moment.finerThanNanos || (type === 'DATE' ? moment.secondOfDay + moment.nanos : excess) > 0;
  if (loses && !rules.round && !rules.cutFractions) {
    return type === 'DATE'
      ? `has a time of day, which a DATE cannot hold; to drop it, ${advice('out', 'round', true)}`
      : `has more than the column's ${scale} digits after the seconds; ${roundingHint()}`;
  }
  moment.hasTime = type !== 'DATE';
  if (rules.cutFractions) moment.nanos -= excess;
  else if (moment.hasTime && excess > 0) roundFraction(moment, excess, NANOS_PER_DIGIT[scale]!);

  if (!isInRange(moment, type, targetColumn)) return outOfRange(type);
  if (loses)
    rules.onLoss(
      type === 'DATE'
        ? 'time of day dropped'
        : `seconds ${rules.cutFractions ? 'cut' : 'rounded'} to ${scale} digits`,
    );
  return undefined;
}

function fitZone(moment: Moment, type: TemporalType, { zone }: Rules): string | undefined {
  if (type === 'TIMESTAMPTZ') {
    if (moment.hasOffset) {
      if (moment.offset !== 0) moment.add(-moment.offset);
      return undefined;
    }
    if (!zone) return `has no offset, so it is not an instant; ${zoneHint()}`;
    const [instant, second] = zone.instantsOf(moment.seconds);
    if (instant === undefined) return `never happened in ${zone.name}, as clocks went forward`;
    if (second !== undefined) return `happened twice in ${zone.name}, as clocks went back; give it an offset`;
    moment.seconds = instant;
    moment.hasOffset = true;
  } else if (moment.hasOffset) {
    if (type === 'TIME') return 'has an offset, which a TIME cannot hold';
    if (!zone) return `has an offset, which a ${type} cannot hold; to store a wall-clock time, ${zoneHint()}`;
    const instant = moment.seconds - moment.offset;
    moment.seconds = instant + zone.offsetAt(instant);
    moment.hasOffset = false;
  }
  return undefined;
}

function roundFraction(moment: Moment, excess: number, unit: number): void {
  moment.nanos += 2 * excess >= unit ? unit - excess : -excess;
  if (moment.nanos < NANOS_PER_SECOND) return;
  moment.nanos = 0;
  if (moment.hasDate) moment.seconds++;
  else moment.secondOfDay++;
}

function isInRange(moment: Moment, type: TemporalType, { extended, timeRange }: TargetColumn): boolean {
  if (type === 'TIME') {
    if (!timeRange) return !moment.negative && moment.hour < 24;
    const seconds = (moment.negative ? -1 : 1) * (moment.secondOfDay + moment.nanos / NANOS_PER_SECOND);
    moment.negative &&= seconds < 0;
    return seconds >= timeRange[0] && seconds <= timeRange[1];
  }
  if (extended) return moment.year <= (type === 'DATE' ? LAST_DATE_YEAR : LAST_TIMESTAMP_YEAR);
  return moment.year >= 1 && moment.year <= 9999;
}

function outOfRange(type: TemporalType): string {
  return `is out of the range of this ${type} column`;
}
