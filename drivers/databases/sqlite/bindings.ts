import { type Batch, NULL } from '../../../lib/core/batch.js';
import { binaryValue } from '../../../lib/core/binary.js';
import { doubleValue } from '../../../lib/core/floats/read.js';
import { integerValue, isTrue, longValue, SAFE_DIGITS } from '../../../lib/core/numbers.js';
import { Scratch } from '../../../lib/core/scratch.js';
import { isInteger } from '../../../lib/core/types.js';
import { copyWords, viewOf } from '../../../lib/core/words.js';
import { decimalValue } from './decimals.js';
import type { SeenDecimals, SqliteColumn } from './types.js';

const enum Binding {
  /** A position and length in one blob that holds all of a statement's text. Binding strings costs far more. */
  Slice,
  String,
  /** A JavaScript number is bound as a double, which only a column's affinity makes an integer again. */
  WholeNumber,
  Integer,
  Boolean,
  Double,
  Decimal,
  Blob,
}

function bindingOf({ type, storage }: SqliteColumn, isUtf8: boolean): Binding {
  if (isInteger(type)) return storage === 'none' ? Binding.Integer : Binding.WholeNumber;
  if (type === 'FLOAT' || type === 'DOUBLE') return Binding.Double;
  if (type === 'DECIMAL' && storage === 'numeric') return Binding.Decimal;
  if (type === 'BOOLEAN') return Binding.Boolean;
  if (type === 'BINARY') return Binding.Blob;
  // CAST reads a blob in the database's own encoding.
  return isUtf8 ? Binding.Slice : Binding.String;
}

/** Turns rows into the parameters of an INSERT. */
export class Binder {
  /** The SQL of one row's values. */
  readonly tuple: string;
  private readonly bindings: Binding[];
  private readonly seen: (SeenDecimals | undefined)[];
  private readonly scratch = new Scratch();
  private readonly values: unknown[] = [];

  constructor(columns: readonly SqliteColumn[], isUtf8: boolean) {
    this.bindings = columns.map((column) => bindingOf(column, isUtf8));
    this.seen = columns.map(({ seen }) => seen);
    const places = this.bindings.map((binding) =>
      binding === Binding.Slice ? 'CAST(substr(@text, ?, ?) AS TEXT)' : '?',
    );
    this.tuple = `(${places.join(', ')})`;
  }

  /** Valid until the next call. */
  parameters({ bytes, cells, width, used }: Batch, from: number, to: number): unknown[] {
    const { bindings, values } = this;
    const text = this.scratch.reserve(used + 1);
    const source = viewOf(bytes);
    // The substring of an empty blob would be NULL.
    let size = 1;
    let count = 0;
    for (let row = from, at = 2 * from * width; row < to; row++) {
      for (let column = 0; column < width; column++, at += 2) {
        const binding = bindings[column]!;
        const start = cells[at]!;
        const end = cells[at + 1]!;
        if (binding === Binding.Decimal) {
          values[count++] = start === NULL ? null : decimalValue(bytes, start, end, this.seen[column]);
        } else if (binding !== Binding.Slice) {
          values[count++] = start === NULL ? null : valueOf(binding, bytes, start, end);
        } else if (start === NULL) {
          values[count++] = values[count++] = null;
        } else {
          copyWords(source, start, end, text.view, size);
          values[count++] = size + 1;
          values[count++] = end - start;
          size += end - start;
        }
      }
    }
    values[count++] = { text: text.bytes.subarray(0, size) };
    values.length = count;
    return values;
  }
}

function valueOf(binding: Binding, bytes: Buffer, start: number, end: number): unknown {
  switch (binding) {
    case Binding.WholeNumber:
      return end - start <= SAFE_DIGITS ? integerValue(bytes, start, end) : longValue(bytes, start, end);
    case Binding.Integer:
      return longValue(bytes, start, end);
    case Binding.Boolean:
      return isTrue(start, end) ? 1n : 0n;
    case Binding.Double: {
      // SQLite would store NaN as NULL.
      const value = doubleValue(bytes, start, end);
      return Number.isNaN(value) ? 'NaN' : value;
    }
    case Binding.Blob:
      return binaryValue(bytes, start, end);
    default:
      return bytes.toString('utf8', start, end);
  }
}
