import { MINUS, POINT, writeUtf8, ZERO } from '../ascii.js';
import { type Batch, NULL } from '../batch.js';
import { Scratch } from '../scratch.js';
import { readIso } from '../time/iso.js';
import { Moment } from '../time/moment.js';
import { type Column, isFloat, isNumber, isTemporal, type TypeName } from '../types.js';
import type { OrderedColumn } from './order.js';

// The one encoding by which Windlass orders values. A sort key is bytes that compare as the values do: NULL lowest, text
// by code point, NaN highest. Equal values have equal keys. No key is a prefix of another, so the keys of several
// columns can be concatenated. `SortKey` encodes the rows of batches, and `sortKeyEncoder` single values.

/** Writes the key of a canonical cell at `at`, and returns its end. */
type KeyPart = (bytes: Buffer, start: number, end: number, key: Buffer, at: number) => number;

const NINE = 0x39;

/** The first byte of a cell's key. */
const RANK = { null: 0, lowest: 1, negative: 2, ordinary: 3, highest: 4, notANumber: 5 };

/** A cell's key is at most this much longer than the cell. */
const MAX_PART_OVERHEAD = 16;
/** A count of digits below this takes one byte. */
const LONG_COUNT = 0xff;

const SHORT_KEY = 32;
/** A reusable array for each length of a short key. */
const SHORT_KEYS: number[][] = [];
const scratch = new Scratch();

/** Encodes the given columns of a row. */
export class SortKey {
  private readonly parts: readonly (OrderedColumn & { write: KeyPart })[];

  constructor(columns: readonly Column[], order: readonly OrderedColumn[]) {
    this.parts = order.map((each) => ({ ...each, write: partFor(columns[each.index]!.type) }));
  }

  maxBytes({ cells, width }: Batch, row: number): number {
    let size = 0;
    for (const { index } of this.parts) {
      const cell = 2 * (row * width + index);
      size += MAX_PART_OVERHEAD + (cells[cell] === NULL ? 0 : cells[cell + 1]! - cells[cell]!);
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

/**
 * Encodes a canonical value as a string, for `<`, `===` and Map. The string is the one-character `tag`, then a character
 * for each byte of the key.
 */
export function sortKeyEncoder(type: TypeName, tag: string): (text: string) => string {
  const write = partFor(type);
  const tagByte = tag.charCodeAt(0);
  return (text) => {
    const { bytes } = scratch.reserve(6 * text.length + MAX_PART_OVERHEAD + 1);
    const length = writeUtf8(text, bytes, 0);
    bytes[length] = tagByte;
    return latin1(bytes, length, write(bytes, 0, length, bytes, length + 1));
  };
}

/** A short key is built in JavaScript, which is faster than a call into the runtime. */
function latin1(bytes: Buffer, start: number, end: number): string {
  if (end - start > SHORT_KEY) return bytes.toString('latin1', start, end);
  const codes = (SHORT_KEYS[end - start] ??= Array.from({ length: end - start }, () => 0));
  for (let at = start; at < end; at++) codes[at - start] = bytes[at]!;
  return String.fromCharCode(...codes);
}

function partFor(type: TypeName): KeyPart {
  if (isFloat(type)) return floatPart;
  if (isNumber(type)) return decimalPart;
  return isTemporal(type) ? momentPart : textPart;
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

/** Encodes NaN and the infinities. */
const wordPart: KeyPart = (bytes, start, _end, key, at) => {
  const first = String.fromCharCode(bytes[start]!);
  key[at] = first === '-' ? RANK.lowest : first === 'N' ? RANK.notANumber : RANK.highest;
  return at + 1;
};

/** The count of digits before the point, then the digits. A negative number has every bit inverted. */
const decimalPart: KeyPart = (bytes, start, end, key, from) => {
  if (bytes[end - 1]! > NINE) return wordPart(bytes, start, end, key, from);
  const isNegative = bytes[start] === MINUS;
  const first = isNegative ? start + 1 : start;
  let point = first;
  while (point < end && bytes[point] !== POINT) point++;
  let last = end;
  while (last > point && bytes[last - 1]! <= ZERO) last--;
  const wholeDigits = point - first;
  let at = from + 1;
  key[at++] = Math.min(wholeDigits, LONG_COUNT);
  if (wholeDigits >= LONG_COUNT) at = key.writeUInt32BE(wholeDigits, at);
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
  return key.writeUInt32BE(
    1e9 + sign * moment.nanos,
    writeDouble(sign * moment.seconds - moment.offset, key, at),
  );
};
