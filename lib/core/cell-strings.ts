/** A substring keeps its parent alive, so this also limits the memory that one retained value can hold. */
const WINDOW_BYTES = 1024;

/**
 * Makes strings of neighbouring cells. Decoding costs a call into the runtime, so ASCII cells are cut from
 * one decoded window instead.
 */
export class CellStrings {
  private window = '';
  private from = 0;
  private to = 0;

  constructor(private readonly bytes: Buffer) {}

  ascii(start: number, end: number): string {
    if (start < this.from || end > this.to) {
      // A rewritten cell lies far from its row. Do not move the window for it, because the next cells still need the
      // window.
      const isNext = start >= this.from && start <= this.to + WINDOW_BYTES;
      if (!isNext || end - start > WINDOW_BYTES) return this.bytes.toString('latin1', start, end);
      this.from = start;
      this.to = Math.min(start + WINDOW_BYTES, this.bytes.length);
      this.window = this.bytes.toString('latin1', this.from, this.to);
    }
    return this.window.slice(start - this.from, end - this.from);
  }

  utf8(start: number, end: number): string {
    const { bytes } = this;
    if (end - start <= WINDOW_BYTES >> 3) {
      let seen = 0;
      for (let index = start; index < end; index++) seen |= bytes[index]!;
      if (seen < 0x80) return this.ascii(start, end);
    }
    return bytes.toString('utf8', start, end);
  }
}
