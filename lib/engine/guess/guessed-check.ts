import type { Batch } from '../../core/batch.js';
import type { CellCheck, Rules } from '../../core/checks/cell-check.js';
import { checkFor } from '../../core/checks/check-for.js';
import { footerHint } from '../../core/checks/local/local-check.js';
import { quoted, WindlassError } from '../../core/errors.js';
import { CheckKind } from '../../core/kernel-codes.js';
import { advice } from '../../core/options/advice.js';
import { Moment } from '../../core/time/moment.js';
import type { Column } from '../../core/types.js';

/** A sample misled the guess, and the source can be read again for a better one. */
export class WrongGuess extends WindlassError {
  constructor(column: string) {
    super('BAD_VALUE', `the type guessed for column ${quoted(column)} does not fit`);
  }
}

/** Excel shows a longer whole number with an exponent, and saves it as shown. */
const MAX_PADDED_DIGITS = 11;

/** The kernel has a strict form of these checks. */
const STRICT_KINDS = new Set([
  CheckKind.Boolean,
  CheckKind.Integer,
  CheckKind.Decimal,
  CheckKind.Date,
  CheckKind.Time,
  CheckKind.DateTime,
  CheckKind.Instant,
]);

const ISO_DATETIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?$/;
const ISO_UTC = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|\+00(?::?00)?)$/;

/**
 * The check of a type that nobody declared. It takes only the spellings that can mean nothing else, so that
 * `007` is no number and `no` is no boolean.
 */
export function strictCheck(column: Column, { spelling = {} }: Pick<Rules, 'spelling'>): CellCheck {
  const check = checkFor(column, { spelling, onLoss: () => {} })!;
  const moment = new Moment();
  const { date, datetime } = spelling;

  function isUnmistakable(bytes: Buffer, start: number, end: number): boolean {
    const text = (): string => bytes.toString('utf8', start, end);
    switch (column.type) {
      case 'BOOLEAN':
        return spelling.true === undefined && spelling.false === undefined
          ? /^(?:true|false)$/i.test(text())
          : text() === (spelling.true ?? 'true') || text() === (spelling.false ?? 'false');
      case 'DECIMAL':
        return isScientific(text());
      case 'DATE':
        return date ? date.read(bytes, start, end, moment) : /^\d{4}-\d\d-\d\d$/.test(text());
      case 'DATETIME':
        return datetime ? datetime.read(bytes, start, end, moment) : ISO_DATETIME.test(text());
      case 'TIMESTAMPTZ':
        return datetime?.hasOffset ? datetime.read(bytes, start, end, moment) : ISO_UTC.test(text());
      default:
        return false;
    }
  }

  const misfit = typeMismatchOf(column);
  return {
    kernel:
      check.kernel && STRICT_KINDS.has(check.kernel.kind)
        ? { ...check.kernel, isStrict: true, isEmptyNull: false }
        : undefined,
    isCanonical: check.isCanonical,
    repair: (batch, at) =>
      isUnmistakable(batch.bytes, batch.cells[at]!, batch.cells[at + 1]!) && !check.repair(batch, at)
        ? undefined
        : misfit,
  };
}

export function typeMismatchOf({ type }: Column): string {
  return `does not fit the type ${type}, guessed from the first rows; ${advice('in', 'guess', false)}, or declare the types; ${footerHint()}`;
}

/** `1e3` may be a code, and `1.23457E+15` is what a spreadsheet left of one, with its last digits lost. */
function isScientific(text: string): boolean {
  const [, fraction = '', exponent] = /^-?\d(?:\.(\d+))?E([-+]\d\d)$/i.exec(text) ?? [];
  return fraction !== '' && Number(exponent) < Math.max(fraction.length + 1, MAX_PADDED_DIGITS);
}

/** Takes a refusal to mean that the sample was too small. */
export function orGuessAgain(check: CellCheck, column: Column): CellCheck {
  const result = {
    kernel: check.kernel,
    isCanonical: check.isCanonical,
    repair(batch: Batch, at: number) {
      if (check.repair(batch, at) !== undefined) throw new WrongGuess(column.name);
      result.kernel = check.kernel;
      return undefined;
    },
  };
  return result;
}

/** Takes a row that does not fit a format's inferred columns to mean the same. */
export function orSampleAgain(convert: (batch: Batch) => Batch): (batch: Batch) => Batch {
  return (batch) => {
    for (const { misguessed, column } of batch.faults.values())
      if (misguessed) throw new WrongGuess(column ?? '');
    return convert(batch);
  };
}

/** Splits understood one file in different ways, so only reading it without splits can give the usual result. */
export class SplitsDiffer extends WindlassError {
  constructor(subject: string) {
    super(
      'BAD_VALUE',
      `${subject} is spelled differently in different splits; state the spelling with an option`,
    );
  }
}
