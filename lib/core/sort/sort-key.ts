import { MINUS, POINT, ZERO } from '../ascii.js';
import { type Batch, NULL } from '../batch.js';
import { readIso } from '../time/iso.js';
import { Moment } from '../time/moment.js';
import { type Column, isNumber, type TypeName } from '../types.js';
import type { OrderedColumn } from './order.js';

// A key is bytes that compare as the values do: NULL lowest, text by code point, NaN highest. Equal values have equal keys.

/** Writes the key of a canonical cell at `at`, and returns its end. */
type KeyPart = (bytes: Buffer, start: number, end: number, key: Buffer, at: number) => number;

const NINE = 0x39;

/** The first byte of a cell's key. */
const RANK = { null: 0, lowest: 1, negative: 2, ordinary: 3, highest: 4, notANumber: 5 };

/** Besides twice the bytes of the cell. */
const MAX_PART_OVERHEAD = 16;

export class SortKey {
  private readonly parts: readonly (OrderedColumn & { write: KeyPart })[];

  constructor(columns: readonly Column[], order: readonly OrderedColumn[]) {
    this.parts = order.map((each) => ({ ...each, write: partFor(columns[each.index]!.type) }));
  }

  maxBytes({ cells, width }: Batch, row: number): number {
    let size = 0;
    for (const { index } of this.parts) {
      const cell = 2 * (row * width + index);
      size += MAX_PART_OVERHEAD + (cells[cell] === NULL ? 0 : 2 * (cells[cell + 1]! - cells[cell]!));
    }
    return size;
  }

  write({ bytes, cells, width }: Batch, row: number, key: Buffer, start: number): number {
    let at = start;
    for (const { index, descending, write } of this.parts) {
      const cell = 2 * (row * width + index);
      const from = at;
      if (cells[cell] === NULL) key[at++] = RANK.null;
      else at = write(bytes, cells[cell]!, cells[cell + 1]!, key, at);
      if (descending) invert(key, from, at);
    }
    return at;
  }
}

function partFor(type: TypeName): KeyPart {
  if (type === 'FLOAT' || type === 'DOUBLE') return floatPart;
  if (isNumber(type)) return decimalPart;
  return type.startsWith('DATE') || type.startsWith('TIME') ? momentPart : textPart;
}

function invert(key: Buffer, start: number, end: number): void {
  for (let at = start; at < end; at++) key[at] = ~key[at]!;
}

const textPart: KeyPart = (bytes, start, end, key, from) => {
  let at = from;
  key[at++] = RANK.ordinary;
  // UTF-8 has no byte above F4, which leaves zero for the end.
  for (let index = start; index < end; index++) key[at++] = bytes[index]! + 1;
  key[at] = 0;
  return at + 1;
};

/** For the values that are words. */
const wordPart: KeyPart = (bytes, start, _end, key, at) => {
  const first = String.fromCharCode(bytes[start]!);
  key[at] = first === '-' ? RANK.lowest : first === 'N' ? RANK.notANumber : RANK.highest;
  return at + 1;
};

const decimalPart: KeyPart = (bytes, start, end, key, from) => {
  if (bytes[end - 1]! > NINE) return wordPart(bytes, start, end, key, from);
  const isNegative = bytes[start] === MINUS;
  const first = isNegative ? start + 1 : start;
  let point = first;
  while (point < end && bytes[point] !== POINT) point++;
  let last = end;
  while (last > point && bytes[last - 1]! <= ZERO) last--;
  let at = key.writeUInt32BE(point - first, from + 1);
  for (let index = first; index < last; index++) key[at++] = bytes[index]!;
  key[at++] = 0;
  key[from] = isNegative ? RANK.negative : RANK.ordinary;
  if (isNegative) invert(key, from + 1, at);
  return at;
};

function writeDouble(value: number, key: Buffer, at: number): number {
  key[at] = value < 0 ? RANK.negative : RANK.ordinary;
  const end = key.writeDoubleBE(Math.abs(value), at + 1);
  if (value < 0) invert(key, at + 1, end);
  return end;
}

const floatPart: KeyPart = (bytes, start, end, key, at) =>
  bytes[end - 1]! > NINE
    ? wordPart(bytes, start, end, key, at)
    : writeDouble(Number(bytes.toString('latin1', start, end)), key, at);

const moment = new Moment();

const momentPart: KeyPart = (bytes, start, end, key, at) => {
  if (!readIso(bytes, start, end, moment)) return wordPart(bytes, start, end, key, at);
  const sign = moment.negative ? -1 : 1;
  return key.writeUInt32BE(1e9 + sign * moment.nanos, writeDouble(sign * moment.seconds, key, at));
};
