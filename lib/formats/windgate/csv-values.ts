import { copyBytes, equalsBytes, MINUS, POINT, skipDigits } from '../../core/ascii.js';
import type { CellCheck, Rules, Spelling } from '../../core/checks/cell-check.js';
import { checkFor } from '../../core/checks/check-for.js';
import { leavingEmptyCells } from '../../core/checks/kernel-check.js';
import { quoted } from '../../core/errors.js';
import type { TargetColumn } from '../../core/target-column.js';
import { DatePattern } from '../../core/time/date-pattern.js';
import { isFloat, isInteger, isNumber, type TypeName } from '../../core/types.js';
import { trimCell, withAsciiDigits } from './java-text.js';
import { ISO_DATE, ISO_DATETIME } from './layout.js';

const TRUE = Buffer.from('true');
const FALSE = Buffer.from('false');

const INTEGER = /^[+-]?\d+$/;
const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const NON_FINITE = /^[+-]?(?:NaN|Infinity)$/;

/** With these patterns, WindGate reads 19 characters and ignores the rest of the cell. */
const FIXED_WIDTH = /^yyyy(?:.|'.')MM(?:.|'.')dd(?:.|'.')HH(?:.|'.')mm(?:.|'.')ss$/;
const FIXED_BYTES = 19;

type Repair = CellCheck['repair'];

/** Accepts the spellings that WindGate's CSV accepts. A value that WindGate would silently change is kept exact or refused. */
export function csvCheckFor(column: TargetColumn, rules: Rules): CellCheck | undefined {
  const { type } = column;
  if (type === 'BOOLEAN') return booleanCheck(rules.spelling!, rules.onLoss);
  if (type === 'DATE' || type === 'DATETIME') return dateCheck(type, column, rules);
  const usual = checkFor(column, rules);
  if (!usual || !isNumber(type)) return usual;
  const repair = trimming(numberRepair(type, usual.repair));
  return { kernel: leavingEmptyCells(usual.kernel), isCanonical: usual.isCanonical, repair };
}

function booleanCheck(words: Spelling, onLoss: Rules['onLoss']): CellCheck {
  const trueWord = Buffer.from(words.true!);
  const falseWord = Buffer.from(words.false!);
  const isUsual = trueWord.equals(TRUE) && falseWord.equals(FALSE);
  const loss = `a word other than ${quoted(words.true!)} and ${quoted(words.false!)} was read as false`;
  return {
    isCanonical: (bytes, start, end) =>
      isUsual && (equalsBytes(bytes, start, end, TRUE) || equalsBytes(bytes, start, end, FALSE)),
    repair(batch, at) {
      const { bytes, cells } = batch;
      const value = equalsBytes(bytes, cells[at]!, cells[at + 1]!, trueWord) ? TRUE : FALSE;
      if (value === FALSE && !equalsBytes(bytes, cells[at]!, cells[at + 1]!, falseWord)) onLoss(loss);
      batch.claim(at, copyBytes(value, 0, value.length, batch.reserve(value.length), batch.used));
      return undefined;
    },
  };
}

function dateCheck(type: 'DATE' | 'DATETIME', column: TargetColumn, rules: Rules): CellCheck {
  const key = type === 'DATE' ? 'date' : 'datetime';
  const pattern = rules.spelling![key]!;
  const checkIn = (spelling: Spelling): CellCheck => checkFor(column, { ...rules, spelling })!;
  const whole = checkIn({ [key]: pattern });
  const withFraction =
    type === 'DATETIME' && FIXED_WIDTH.test(pattern.text)
      ? checkIn({ datetime: new DatePattern(`${pattern.text}.S`) })
      : whole;
  const isIso = pattern.text === (type === 'DATE' ? ISO_DATE : ISO_DATETIME);
  return {
    isCanonical: (isIso ? checkIn({}) : whole).isCanonical,
    repair: trimming((batch, at) => {
      const tail = batch.cells[at]! + FIXED_BYTES;
      const hasFraction = tail < batch.cells[at + 1]! && batch.bytes[tail] === POINT;
      return (hasFraction ? withFraction : whole).repair(batch, at);
    }),
  };
}

function numberRepair(type: TypeName, usual: Repair): Repair {
  const isWhole = isInteger(type);
  return (batch, at) => {
    if (!isPlainNumber(batch.bytes, batch.cells[at]!, batch.cells[at + 1]!, isWhole)) {
      const text = plainNumber(type, batch.text(at)!);
      if (text === undefined) return isWhole ? 'is not an integer' : 'is not a number';
      batch.rewrite(at, text);
    }
    return usual(batch, at);
  };
}

function isPlainNumber(bytes: Buffer, start: number, end: number, isWhole: boolean): boolean {
  const first = bytes[start] === MINUS ? start + 1 : start;
  const point = skipDigits(bytes, first, end);
  if (point === first) return false;
  return point === end || (!isWhole && bytes[point] === POINT && skipDigits(bytes, point + 1, end) === end);
}

function plainNumber(type: TypeName, text: string): string | undefined {
  if (!isFloat(type)) {
    const ascii = withAsciiDigits(text);
    return (type === 'DECIMAL' ? DECIMAL : INTEGER).test(ascii) ? ascii : undefined;
  }
  if (NON_FINITE.test(text)) return text;
  const withoutSuffix = text.replace(/[df]$/i, '');
  return DECIMAL.test(withoutSuffix) ? withoutSuffix : undefined;
}

/** Tries a refused cell again without its white space. One that holds nothing else is NULL. */
function trimming(repair: Repair): Repair {
  return (batch, at) => {
    const { cells } = batch;
    const start = cells[at]!;
    const end = cells[at + 1]!;
    if (repair(batch, at) === undefined) return undefined;
    cells[at] = start;
    cells[at + 1] = end;
    trimCell(batch.bytes, cells, at);
    const isBlank = cells[at] === cells[at + 1];
    if (isBlank) batch.rewrite(at, null);
    const reason = isBlank ? undefined : repair(batch, at);
    if (reason !== undefined) cells.set([start, end], at);
    return reason;
  };
}
