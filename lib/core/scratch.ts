import { viewOf } from './words.js';

/** A reusable buffer for output whose size is known only once it has been written. */
export class Scratch {
  bytes = Buffer.alloc(0);
  view = viewOf(this.bytes);

  reserve(most: number): this {
    if (this.bytes.length < most) {
      this.bytes = Buffer.allocUnsafe(most + (most >> 3));
      this.view = viewOf(this.bytes);
    }
    return this;
  }

  /** A copy of what was written, for a stream that may keep it. */
  take(length: number): Buffer {
    return Buffer.from(this.bytes.subarray(0, length));
  }
}
