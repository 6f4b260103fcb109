import { quoted, WindlassError } from '../../../core/errors.js';
import { decimalText } from '../../../core/numbers.js';
import { type Column, isFloat, isInteger, isNumber, type Row, type Value } from '../../../core/types.js';
import { canonicalReader } from './canonical.js';
import { type Field, movedColumn } from './fields.js';
import type { Fold } from './folds.js';
import { failureAt } from './key.js';
import { OBJECT, sizeOf, SLOT } from './memory.js';

/** The most digits that Parquet and every database can hold. */
const WIDE_PRECISION = 38;

/** Bit flags for the JavaScript types that went into a sum. Without a model, they decide the type of the result. */
const FORM = { safeInteger: 0, double: 1, bigint: 2, string: 4 };

/** The sum is `units / 10 ** scale`, unless `special` is NaN or an infinity. */
interface ExactSum {
  units: bigint;
  scale: number;
  special: number;
  forms: number;
}

export function sumFold(name: string, field: Field): Fold {
  const { type } = field;
  if (type && isFloat(type)) return doubleSum(name, field);
  // A column of a file is guessed to be TEXT if it has no values, or one bad one.
  if (type === undefined || type === 'TEXT' || isNumber(type)) return exactSum(name, field);
  const message = `summarize cannot sum ${quoted(field.name)}, which is of type ${type}`;
  throw new WindlassError('COLUMN_MISMATCH', message, { column: field.name });
}

function doubleSum(name: string, field: Field): Fold<number> {
  const textOf = canonicalReader('DOUBLE', field.name);
  let value: number | undefined;
  return {
    column: { name, type: 'DOUBLE' },
    read(record) {
      const given = record[field.name];
      const read = typeof given === 'number' ? given : textOf(given);
      if (typeof read === 'object' && read !== null) return read;
      value = read === null ? undefined : Number(read);
      return undefined;
    },
    add: (sum) => (value === undefined ? sum : (sum ?? 0) + value),
    size: () => 2 * SLOT,
    result: (sum) => sum ?? null,
  };
}

function exactSum(name: string, field: Field): Fold<ExactSum> {
  const isLong = field.type !== undefined && isInteger(field.type);
  const textOf = canonicalReader(isLong ? 'LONG' : 'DECIMAL', field.name);
  const term: ExactSum = { units: 0n, scale: 0, special: 0, forms: 0 };
  let isNull = false;

  function result(sum: ExactSum | undefined, summary: Row): Value {
    if (!sum) return null;
    const { units, scale, special, forms } = sum;
    if (isLong) {
      if (BigInt.asIntN(64, units) === units) return units;
      const reason = `is the sum of the group that starts here, and out of the range of a LONG; make ${quoted(field.name)} a DECIMAL`;
      throw failureAt(summary, { code: 'BAD_VALUE', column: name, value: String(units), reason });
    }
    const digits = units === 0n ? '' : String(units < 0n ? -units : units);
    const text =
      special === 0 ? decimalText({ negative: units < 0n, digits, exponent: -scale }) : String(special);
    if (field.type !== undefined || forms > FORM.bigint) return text;
    return forms === FORM.double || (forms === FORM.safeInteger && Number.isSafeInteger(Number(units)))
      ? Number(text)
      : units;
  }

  return {
    column: field.type && (isLong ? { name, type: 'LONG' } : decimalColumn(name, field as Column)),
    read(record) {
      const value = record[field.name];
      const isWhole = typeof value === 'bigint' || Number.isSafeInteger(value);
      const text = isWhole ? '' : textOf(value);
      isNull = text === null;
      if (typeof text !== 'string') return text ?? undefined;
      const point = text.indexOf('.');
      term.special = text.endsWith('N') || text.endsWith('y') ? Number(text) : 0;
      term.units = isWhole
        ? BigInt(value as bigint | number)
        : term.special === 0
          ? BigInt(text.replace('.', ''))
          : 0n;
      term.scale = point < 0 ? 0 : text.length - point - 1;
      term.forms = typeof value === 'number' ? Number(!isWhole) : isWhole ? FORM.bigint : FORM.string;
      return undefined;
    },
    add: (sum) => (isNull ? sum : sum ? addTo(sum, term) : { ...term }),
    size: ({ units, scale }) => OBJECT + 6 * SLOT + sizeOf(units) + (scale >> 1),
    result,
  };
}

function addTo(sum: ExactSum, { units, scale, special, forms }: ExactSum): ExactSum {
  if (scale > sum.scale) {
    sum.units *= 10n ** BigInt(scale - sum.scale);
    sum.scale = scale;
  }
  sum.units += scale === sum.scale ? units : units * 10n ** BigInt(sum.scale - scale);
  sum.special += special;
  sum.forms |= forms;
  return sum;
}

function decimalColumn(name: string, column: Column): Column {
  if (column.type !== 'DECIMAL') return { name, type: 'DECIMAL' };
  const { native: _native, ...moved } = movedColumn(column, name);
  return column.precision === undefined
    ? moved
    : { ...moved, precision: Math.max(column.precision, WIDE_PRECISION) };
}
