import { COLON, MINUS, POINT, skipDigits, SPACE, twoDigits, ZERO } from '../ascii.js';
import type { Batch } from '../batch.js';
import { CheckKind } from '../kernel-codes.js';
import { advice } from '../options/advice.js';
import type { TargetColumn } from '../target-column.js';
import { MAX_ISO_BYTES, readIso, writeIso } from '../time/iso.js';
import { isDate, Moment } from '../time/moment.js';
import { type CellCheck, type Repair, repairText, type Rules } from './cell-check.js';
import { fitMoment, type TemporalType } from './fit-moment.js';

const T = 0x54;
const Z = 0x5a;

const KINDS = {
  DATE: CheckKind.Date,
  TIME: CheckKind.Time,
  DATETIME: CheckKind.DateTime,
  TIMESTAMPTZ: CheckKind.Instant,
};

const EXAMPLES = {
  DATE: 'a date like 2024-03-10',
  TIME: 'a time like 02:30:00',
  DATETIME: 'a date and time like 2024-03-10 02:30:00',
  TIMESTAMPTZ: 'an instant like 2024-03-10T07:30:00Z',
};

export function temporalCheck(type: TemporalType, targetColumn: TargetColumn, rules: Rules): CellCheck {
  const { date, datetime } = rules.spelling ?? {};
  const [ownPattern, otherPattern] =
    type === 'TIME' ? [] : type === 'DATE' ? [date, datetime] : [datetime, date];
  // A pattern without an offset cannot describe an instant, so instants are still read as ISO.
  const readsIso = !ownPattern || (type === 'TIMESTAMPTZ' && !ownPattern.hasOffset);
  const hint =
    rules.spelling && type !== 'TIME'
      ? `; for another pattern, ${advice('in', type === 'DATE' ? 'date' : 'datetime', 'PATTERN')}`
      : '';
  const unreadable = readsIso
    ? `is not ${EXAMPLES[type]}${hint}`
    : `does not match the pattern ${ownPattern.text}`;
  const moment = new Moment();

  function read(bytes: Buffer, start: number, end: number): boolean {
    return (
      ownPattern?.read(bytes, start, end, moment) ||
      (readsIso && (otherPattern?.read(bytes, start, end, moment) || readIso(bytes, start, end, moment)))
    );
  }

  function repairWord(text: string): Repair {
    if (type === 'TIME' || !/^-?infinity$/i.test(text)) return { refusal: unreadable };
    return targetColumn.extended
      ? { text: text.toLowerCase() }
      : { refusal: `cannot be held by this ${type} column` };
  }

  function repair(batch: Batch, at: number): string | undefined {
    let start = batch.cells[at]!;
    let end = batch.cells[at + 1]!;
    if (!read(batch.bytes, start, end)) {
      while (start < end && batch.bytes[start] === SPACE) start++;
      while (start < end && batch.bytes[end - 1] === SPACE) end--;
      if (!read(batch.bytes, start, end)) return repairText(batch, at, repairWord);
    }
    if (moment.hasDate === (type === 'TIME')) return unreadable;
    if (!isDate(moment.year, moment.month, moment.day)) {
      if (rules.invalidDates !== 'null')
        return `is not a date in the calendar; to make such dates NULL, ${advice('in', 'invalidDates', 'null')}`;
      rules.onLoss('a date that is not in the calendar became NULL');
      batch.rewrite(at, null);
      return undefined;
    }
    const refusal = fitMoment(moment, type, targetColumn, rules);
    if (refusal === undefined) batch.claim(at, writeIso(batch.reserve(MAX_ISO_BYTES), batch.used, moment));
    return refusal;
  }

  const usesPattern = Boolean(ownPattern ?? otherPattern);
  const scale = targetColumn.scale ?? 9;
  const pattern = ownPattern?.compiled;
  return {
    kernel:
      usesPattern && !pattern
        ? undefined
        : { kind: KINDS[type], scale, pattern, isEmptyNull: rules.spelling !== undefined },
    isCanonical: usesPattern ? () => false : canonicalTest(type, scale),
    repair,
  };
}

function canonicalTest(type: TemporalType, scale: number): CellCheck['isCanonical'] {
  switch (type) {
    case 'DATE':
      return (bytes, start, end) => end - start === 10 && startsWithDate(bytes, start);
    case 'TIME':
      return (bytes, start, end) => isTime(bytes, start, end, scale);
    case 'DATETIME':
      return (bytes, start, end) =>
        isTime(bytes, start + 11, end, scale) && bytes[start + 10] === SPACE && startsWithDate(bytes, start);
    default:
      return (bytes, start, end) =>
        isTime(bytes, start + 11, end - 1, scale) &&
        bytes[start + 10] === T &&
        bytes[end - 1] === Z &&
        startsWithDate(bytes, start);
  }
}

function startsWithDate(bytes: Buffer, start: number): boolean {
  const century = twoDigits(bytes, start);
  const year = twoDigits(bytes, start + 2);
  return (
    (century | year) > 0 &&
    bytes[start + 4] === MINUS &&
    bytes[start + 7] === MINUS &&
    isDate(century * 100 + year, twoDigits(bytes, start + 5), twoDigits(bytes, start + 8))
  );
}

function isTime(bytes: Buffer, start: number, end: number, scale: number): boolean {
  if (end - start < 8 || bytes[start + 2] !== COLON || bytes[start + 5] !== COLON) return false;
  const hour = twoDigits(bytes, start);
  const minute = twoDigits(bytes, start + 3);
  const second = twoDigits(bytes, start + 6);
  if ((hour | minute | second) < 0 || hour > 23 || minute > 59 || second > 59) return false;
  if (end - start === 8) return true;
  const places = end - start - 9;
  return (
    places > 0 &&
    places <= scale &&
    bytes[start + 8] === POINT &&
    bytes[end - 1] !== ZERO &&
    skipDigits(bytes, start + 9, end) === end
  );
}
