import type { Statistics } from 'hyparquet';
import { areas, kernelFunction, kernelResults } from '../../../core/kernel.js';
import { PlainFormat } from '../../../core/kernel-codes.js';
import type { Storage } from './storage.js';

const findBounds = kernelFunction('findBounds');

/** Longer bounds would swell the footer. */
export const MAX_BOUND_BYTES = 64;

type Bound = boolean | number | bigint | Buffer;

/** The least and greatest value of a column chunk. One with a NaN has neither, as readers order it differently. */
export class Bounds {
  private min: Bound | undefined;
  private max: Bound | undefined;
  private ordered = true;

  constructor(private readonly storage: Storage) {}

  /** Takes in the PLAIN values of a page. */
  widen(values: Buffer): void {
    if (values.length === 0 || !this.ordered) return;
    const [area] = areas(values.length);
    area.set(values);
    const start = area.byteOffset;
    this.ordered = findBounds(this.storage.plain.format, start, start + area.length) === 1;
    if (!this.ordered) return;
    const [least, most] = kernelResults();
    const min = boundAt(values, least - start, this.storage);
    const max = boundAt(values, most - start, this.storage);
    if (this.min === undefined || isLess(min, this.min)) this.min = min;
    if (this.max === undefined || isLess(this.max, max)) this.max = max;
  }

  get statistics(): Statistics {
    const { min, max } = this;
    if (!this.ordered || isLong(min) || isLong(max)) return {};
    // The zeros compare equal, so the bounds must take in both.
    return { min_value: min === 0 ? -0 : min, max_value: max === 0 ? 0 : max };
  }
}

/** A value as the footer's writer takes it. Bytes are cut to one past the limit, so that `isLong` still detects them. */
function boundAt(values: Buffer, at: number, { element, plain }: Storage): Bound {
  switch (element.type) {
    case 'BOOLEAN':
      return values[at] === 1;
    case 'INT32':
      // The footer's writer would scale a decimal that is a number, and takes a bigint as it is.
      return element.converted_type === 'DECIMAL' ? BigInt(values.readInt32LE(at)) : values.readInt32LE(at);
    case 'INT64':
      return values.readBigInt64LE(at);
    case 'FLOAT':
      return values.readFloatLE(at);
    case 'DOUBLE':
      return values.readDoubleLE(at);
    case 'BYTE_ARRAY':
      return Buffer.copyBytesFrom(values, at + 4, Math.min(values.readInt32LE(at), MAX_BOUND_BYTES + 1));
    default:
      if (plain.format === PlainFormat.Uuid) return Buffer.copyBytesFrom(values, at, 16);
      return (values.readBigInt64BE(at) << 64n) | values.readBigUInt64BE(at + 8);
  }
}

function isLong(value: Bound | undefined): boolean {
  return Buffer.isBuffer(value) && value.length > MAX_BOUND_BYTES;
}

function isLess(a: Bound, b: Bound): boolean {
  return Buffer.isBuffer(a) ? a.compare(b as Buffer) < 0 : a < b;
}
