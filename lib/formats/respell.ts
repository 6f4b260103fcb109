import { COMMA, copyBytes, POINT } from '../core/ascii.js';
import type { Batch } from '../core/batch.js';
import type { Spelling } from '../core/checks/cell-check.js';
import type { Context } from '../core/contracts/context.js';
import { quoted } from '../core/errors.js';
import { isTrue } from '../core/numbers.js';
import type { DatePattern } from '../core/time/date-pattern.js';
import { readIso } from '../core/time/iso.js';
import { Moment } from '../core/time/moment.js';
import { type Column, isNumber } from '../core/types.js';

/** Rewrites one cell that is not NULL. */
export type Respell = (batch: Batch, at: number) => void;

export function respeller(
  columns: readonly Column[],
  respellOf: (column: Column) => Respell | undefined,
): (batch: Batch) => void {
  const passes = columns.flatMap((column, index) => {
    const respell = respellOf(column);
    return respell ? [{ index, respell }] : [];
  });
  return (batch) => {
    for (const { index, respell } of passes) batch.eachCell(index, respell);
  };
}

/** Rewrites canonical booleans, numbers and dates in the words, marks and patterns of a text file. */
export function inSpelling(column: Column, spelling: Spelling, context: Context): Respell | undefined {
  const { date, datetime } = spelling;
  if (column.type === 'BOOLEAN' && (spelling.true ?? spelling.false) !== undefined) {
    const trueWord = Buffer.from(spelling.true ?? 'true');
    const falseWord = Buffer.from(spelling.false ?? 'false');
    return (batch, at) => {
      const word = isTrue(batch.cells[at]!, batch.cells[at + 1]!) ? trueWord : falseWord;
      batch.claim(at, copyBytes(word, 0, word.length, batch.reserve(word.length), batch.used));
    };
  }
  if (spelling.decimal && isNumber(column.type)) return withDecimalComma;
  if (column.type === 'DATE' && date) return inPattern(column, date, context);
  // Use a pattern with an offset only for instants, and one without only for wall-clock times, or the meaning would
  // change.
  const suits = column.type === (datetime?.hasOffset ? 'TIMESTAMPTZ' : 'DATETIME');
  return datetime && suits ? inPattern(column, datetime, context) : undefined;
}

export function refuseCell(batch: Batch, at: number, column: string, reason: string): void {
  batch.refuse(Math.floor(at / 2 / batch.width), {
    code: 'BAD_VALUE',
    column,
    value: batch.text(at)!,
    reason,
  });
}

function withDecimalComma(batch: Batch, at: number): void {
  const start = batch.cells[at]!;
  const end = batch.cells[at + 1]!;
  const bytes = batch.reserve(end - start);
  let next = batch.used;
  for (let index = start; index < end; index++)
    bytes[next++] = bytes[index] === POINT ? COMMA : bytes[index]!;
  batch.claim(at, next);
}

function inPattern({ name }: Column, pattern: DatePattern, context: Context): Respell {
  const moment = new Moment();
  const readBack = new Moment();
  const loss = `column ${quoted(name)}: cut short by the pattern ${pattern.text}`;
  return (batch, at) => {
    const isOrdinary = readIso(batch.bytes, batch.cells[at]!, batch.cells[at + 1]!, moment);
    if (!isOrdinary || moment.year < 1 || moment.year > pattern.lastYear) {
      refuseCell(batch, at, name, `cannot be written in the pattern ${pattern.text}`);
      return;
    }
    const end = pattern.write(batch.reserve(pattern.maxBytes), batch.used, moment);
    pattern.read(batch.bytes, batch.used, end, readBack);
    if (readBack.seconds !== moment.seconds || readBack.nanos !== moment.nanos) context.count(loss);
    batch.claim(at, end);
  };
}
