import { copyBytes } from '../../core/ascii.js';
import { singleRow } from '../../core/batch.js';
import type { Spelling } from '../../core/checks/cell-check.js';
import { temporalCheck } from '../../core/checks/temporal.js';
import { TIME_SCALE } from '../../core/guessed-size.js';
import { Moment } from '../../core/time/moment.js';
import type { TypeName } from '../../core/types.js';
import { unescape } from './strings.js';
import { isEscapedString } from './value-check.js';

const TYPES = ['DATE', 'DATETIME', 'TIMESTAMPTZ'] as const;

type StringTest = (bytes: Buffer, start: number, end: number) => boolean;

/** For each type of date, whether a string is one: in the stated pattern, else in canonical text. */
export function momentTests(spelling: Spelling): Map<TypeName, StringTest> {
  return new Map(TYPES.map((type) => [type, momentTest(type, spelling)]));
}

function momentTest(type: (typeof TYPES)[number], spelling: Spelling): StringTest {
  const { date, datetime } = spelling;
  const column = { name: '', type, scale: TIME_SCALE };
  const { isCanonical } = temporalCheck(type, column, { onLoss: () => {} });
  const { repair } = temporalCheck(type, column, { spelling, onLoss: () => {} });
  const hasPatterns = Boolean(date ?? datetime);
  const pattern = { DATE: date, DATETIME: datetime, TIMESTAMPTZ: datetime?.hasOffset && datetime }[type];
  const moment = new Moment();
  const trial = singleRow();

  return (bytes, start, end) => {
    const isEscaped = isEscapedString(bytes, start);
    if (!isEscaped && !hasPatterns) return isCanonical(bytes, start, end);
    trial.used = 0;
    const text = trial.reserve(end - start);
    const length = (isEscaped ? unescape : copyBytes)(bytes, start, end, text, 0);
    if (length < 0 || !(pattern ? pattern.read(text, 0, length, moment) : isCanonical(text, 0, length)))
      return false;
    trial.claim(0, length);
    return repair(trial, 0) === undefined;
  };
}
