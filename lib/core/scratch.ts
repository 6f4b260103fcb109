import { viewOf } from './words.js';

/** Output of this size is handed over, and not copied. */
const HUGE_BYTES = 8 << 20;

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

  /** What was written, for a stream that may keep it. Call `reserve` before writing more. */
  take(length: number): Buffer {
    const written = this.bytes.subarray(0, length);
    if (length < HUGE_BYTES) return Buffer.from(written);
    this.bytes = Buffer.alloc(0);
    this.view = viewOf(this.bytes);
    return written;
  }
}
