import type { Fault } from '../../../core/fault.js';
import type { Column, Row, Value } from '../../../core/types.js';
import { isNull } from './canonical.js';
import { type Field, movedColumn } from './fields.js';
import { detached, OBJECT, sizeOf, SLOT } from './memory.js';
import { keyEncoderFor, NULL_KEY } from './key-encoder.js';

/** The aggregate for one column of a summary. Every fold reads a record before any adds it, so a bad record affects none. */
export interface Fold<State = unknown> {
  /** Unknown without a model. */
  readonly column: Column | undefined;
  /** Validates the record's value and keeps it for `add`. */
  read(record: Row): Fault | undefined;
  /** A group's state is undefined until it has a value. */
  add(state: State | undefined): State | undefined;
  /** The bytes that a state takes. */
  size(state: State): number;
  /** `summary` gives the position for an error message. */
  result(state: State | undefined, summary: Row): Value;
}

function sameType(field: Field, name: string): Column | undefined {
  return field.type && movedColumn(field as Column, name);
}

/** Counts the records, or those where a column is not NULL. */
export function countFold(name: string, field: Field | undefined): Fold<number> {
  let counts = true;
  return {
    column: { name, type: 'LONG' },
    read(record) {
      if (field) counts = !isNull(record[field.name], field.type);
      return undefined;
    },
    add: (count = 0) => (counts ? count + 1 : count),
    size: () => 0,
    result: (count = 0) => BigInt(count),
  };
}

/** The first value that is not NULL. */
export function anyFold(name: string, field: Field): Fold<Value> {
  let value: Value | undefined;
  return {
    column: sameType(field, name),
    read(record) {
      value = isNull(record[field.name], field.type) ? undefined : record[field.name];
      return undefined;
    },
    add: (first) => first ?? detached(value),
    size: sizeOf,
    result: (first) => first ?? null,
  };
}

interface Extreme {
  readonly code: string;
  readonly value: Value;
  readonly size: number;
}

export function extremeFold(name: string, field: Field, isMax: boolean): Fold<Extreme> {
  const encode = keyEncoderFor(field.type, field.name);
  let code = NULL_KEY;
  let value: Value = null;
  return {
    column: sameType(field, name),
    read(record) {
      const read = encode((value = record[field.name]!));
      if (typeof read !== 'string') return read;
      code = read;
      return undefined;
    },
    add(best) {
      if (code === NULL_KEY || (best && (isMax ? code <= best.code : code >= best.code))) return best;
      return { code, value: detached(value), size: OBJECT + 3 * SLOT + sizeOf(code) + sizeOf(value) };
    },
    size: ({ size }) => size,
    result: (best) => best?.value ?? null,
  };
}
