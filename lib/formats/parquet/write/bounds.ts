import type { Statistics } from 'hyparquet';
import type { Order } from './orders.js';
import type { Bytes } from '../bytes.js';

/** Longer bounds would swell the footer. */
export const MAX_BOUND_BYTES = 64;

type Bound = ReturnType<Order['valueAt']>;

/** The least and greatest value of a column chunk. One with a NaN has neither, as readers order it differently. */
export class Bounds {
  private min: Bound | undefined;
  private max: Bound | undefined;
  private ordered = true;

  constructor(private readonly order: Order) {}

  /** Takes in the PLAIN values up to `end`. */
  widen(page: Bytes, end: number): void {
    if (end === 0 || !this.ordered) return;
    const { width, compare, valueAt } = this.order;
    const { view } = page;
    let least = 0;
    let most = 0;
    for (let at = 0; at < end; at += width || 4 + view.getInt32(at, true)) {
      const difference = compare(view, at, most);
      if (difference > 0) most = at;
      else if (Number.isNaN(difference)) this.ordered = false;
      else if (difference < 0 && compare(view, at, least) < 0) least = at;
    }
    const min = kept(valueAt(page, least));
    const max = kept(valueAt(page, most));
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

/** Copies a bound, truncated to one byte past the limit so that `isLong` still detects it. */
function kept(value: Bound): Bound {
  return Buffer.isBuffer(value) ? Buffer.from(value.subarray(0, MAX_BOUND_BYTES + 1)) : value;
}

function isLong(value: Bound | undefined): boolean {
  return Buffer.isBuffer(value) && value.length > MAX_BOUND_BYTES;
}

function isLess(a: Bound, b: Bound): boolean {
  return Buffer.isBuffer(a) ? a.compare(b as Buffer) < 0 : a < b;
}
