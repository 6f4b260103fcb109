import { getHeapStatistics } from 'node:v8';
import type { Row } from '../../../core/types.js';
import { copied, withPositionOf } from '../../position.js';
import { operatorError } from '../call.js';

const MEGABYTE = 1024 * 1024;
const DEFAULT_MEGABYTES = 256;

/** The rest is left for the transfer itself, and for a table while it is copied into a larger one. */
const HEAP_SHARE = 0.6;

/** V8's limit for a Map or a Set. */
const MAX_KEYS = 2 ** 24;

// Sizes in a 64-bit V8, in bytes.
export const SLOT = 8;
export const OBJECT = 24;
const MAP_ENTRY = 56;
export const POSITION = 56;
const BOXED = 16;
const SLICE = 32;
const BUFFER = 400;
const DATE = 112;

/** From this length on, a substring points into its parent instead of copying it. */
const SLICED_LENGTH = 13;

/** An object with more properties keeps them in a hash table, at about this many slots each. */
const FAST_PROPERTIES = 1020;
const SLOW_SLOTS = 9;

const TWO_BYTES = /[\u0100-\uFFFF]/;

/** Estimates what an operator holds, and refuses past its limit. */
export class Memory {
  private readonly limit: number;
  private readonly hint: string;
  private bytes = 0;

  /** `holding` completes "it needs more than 256 MB to hold". */
  constructor(
    private readonly operator: string,
    private readonly holding: string,
    maxMegabytes = DEFAULT_MEGABYTES,
  ) {
    const heap = Math.floor((HEAP_SHARE * getHeapStatistics().heap_size_limit) / MEGABYTE);
    this.limit = Math.min(maxMegabytes, heap) * MEGABYTE;
    this.hint =
      heap < maxMegabytes
        ? "Node's heap allows no more; raise it with --max-old-space-size"
        : 'the option maxMegabytes raises the limit';
  }

  /** `record` is the one that the error names. */
  add(bytes: number, record: Row): void {
    this.bytes += bytes;
    if (this.bytes <= this.limit) return;
    const reason = `it needs more than ${this.limit / MEGABYTE} MB to hold ${this.holding}; ${this.hint}`;
    throw operatorError(this.operator, record, reason);
  }

  /** Counts a further key of a table that has `size` of them. */
  addKey(code: string, size: number, record: Row): void {
    if (size >= MAX_KEYS)
      throw operatorError(this.operator, record, `it cannot hold more than ${MAX_KEYS} keys`);
    this.add(MAP_ENTRY + sizeOf(code), record);
  }

  /** Counts and returns a copy that shares nothing with the record. */
  hold(record: Row): Row {
    const copy = copied(record);
    const names = Object.keys(copy);
    let bytes = OBJECT + POSITION + SLOT * (names.length > FAST_PROPERTIES ? SLOW_SLOTS : 1) * names.length;
    for (const name of names) bytes += sizeOf((copy[name] = detached(copy[name]!)));
    this.add(bytes, record);
    return withPositionOf(copy, record);
  }

  clear(): void {
    this.bytes = 0;
  }
}

export function sizeOf(value: unknown): number {
  switch (typeof value) {
    case 'string': {
      const characters = TWO_BYTES.test(value) ? 2 * value.length : value.length;
      return BOXED + SLOT * Math.ceil(characters / SLOT) + (value.length < SLICED_LENGTH ? 0 : SLICE);
    }
    case 'number':
      return (value | 0) === value ? 0 : BOXED;
    case 'bigint':
      return BOXED + SLOT;
    default:
      return value instanceof Uint8Array ? BUFFER + value.length : value instanceof Date ? DATE : 0;
  }
}

/** Copies a value for long-term storage. A substring would retain its parent string, and a small Buffer its pool. */
export function detached<Value>(value: Value): Value {
  if (typeof value === 'string')
    return (value.length < SLICED_LENGTH ? value : ` ${value}`.slice(1)) as Value;
  if (!(value instanceof Uint8Array)) return unshared(value);
  const copy = Buffer.allocUnsafeSlow(value.length);
  copy.set(value);
  return copy as Value;
}

/** A value that can be changed without changing the given one. */
export function unshared<Value>(value: Value): Value {
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Uint8Array) return Buffer.from(value) as Value;
  return value instanceof Date ? (new Date(value) as Value) : value;
}
