import type { Bytes } from '../bytes.js';

// The Parquet format defines the order of a column's statistics on the stored values, so these do not use the sort key
// of core/sort. They sort no rows.

/** How PLAIN values of one physical type compare. */
export interface Order {
  /** The bytes of each value, or 0 if each begins with its length. */
  readonly width: number;
  /** Negative if the value at `a` is the lesser, and NaN if the two have no order. */
  readonly compare: (view: DataView, a: number, b: number) => number;
  /** The value as the footer's writer takes it. */
  readonly valueAt: (page: Bytes, at: number) => boolean | number | bigint | Buffer;
}

export const BOOLEANS: Order = {
  width: 1,
  compare: (view, a, b) => view.getUint8(a) - view.getUint8(b),
  valueAt: ({ bytes }, at) => bytes[at] === 1,
};

export const INTS: Order = {
  width: 4,
  compare: (view, a, b) => sign(view.getInt32(a, true), view.getInt32(b, true)),
  valueAt: ({ view }, at) => view.getInt32(at, true),
};

/** The footer's writer would scale a number, and takes a bigint as it is. */
export const SHORT_DECIMALS: Order = { ...INTS, valueAt: ({ view }, at) => BigInt(view.getInt32(at, true)) };

export const LONGS: Order = {
  width: 8,
  compare: (view, a, b) =>
    sign(view.getInt32(a + 4, true), view.getInt32(b + 4, true)) ||
    sign(view.getUint32(a, true), view.getUint32(b, true)),
  valueAt: ({ view }, at) => view.getBigInt64(at, true),
};

export const FLOATS: Order = {
  width: 4,
  compare: (view, a, b) => sign(view.getFloat32(a, true), view.getFloat32(b, true)),
  valueAt: ({ view }, at) => view.getFloat32(at, true),
};

export const DOUBLES: Order = {
  width: 8,
  compare: (view, a, b) => sign(view.getFloat64(a, true), view.getFloat64(b, true)),
  valueAt: ({ view }, at) => view.getFloat64(at, true),
};

export const LONG_DECIMALS: Order = {
  width: 16,
  compare: (view, a, b) => sign(view.getInt32(a), view.getInt32(b)) || compareBytes(view, a + 4, b + 4, 12),
  valueAt: ({ view }, at) => (view.getBigInt64(at) << 64n) | view.getBigUint64(at + 8),
};

export const UUIDS: Order = {
  width: 16,
  compare: (view, a, b) => compareBytes(view, a, b, 16),
  valueAt: ({ bytes }, at) => bytes.subarray(at, at + 16),
};

export const BYTE_ARRAYS: Order = {
  width: 0,
  compare(view, a, b) {
    const length = view.getInt32(a, true);
    const other = view.getInt32(b, true);
    return compareBytes(view, a + 4, b + 4, Math.min(length, other)) || length - other;
  },
  valueAt: ({ bytes, view }, at) => bytes.subarray(at + 4, at + 4 + view.getInt32(at, true)),
};

function sign(a: number, b: number): number {
  if (a === b) return 0;
  return a < b ? -1 : a > b ? 1 : Number.NaN;
}

function compareBytes(view: DataView, a: number, b: number, length: number): number {
  let index = 0;
  while (index + 4 <= length && view.getInt32(a + index, true) === view.getInt32(b + index, true)) index += 4;
  for (; index < length; index++) {
    const difference = view.getUint8(a + index) - view.getUint8(b + index);
    if (difference !== 0) return difference;
  }
  return 0;
}
