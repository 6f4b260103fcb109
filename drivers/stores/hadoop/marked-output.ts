import { randomBytes } from 'node:crypto';
import type { Readable } from 'node:stream';

/** A script's output, in parts delimited by a random mark. What a profile or launcher prints falls outside them. */
export class MarkedOutput {
  /** No file holds it by chance, and its first character comes only once in it. */
  readonly mark = `<${randomBytes(16).toString('hex')}>`;
  isOver = false;
  private readonly markBytes = Buffer.from(this.mark);
  private readonly chunks: AsyncIterator<Buffer>;
  private held: Buffer = Buffer.alloc(0);

  constructor(stdout: Readable) {
    this.chunks = stdout[Symbol.asyncIterator]();
  }

  /** The next bytes of the current part. Returns undefined at the mark that ends it, or once the output `isOver`. */
  async read(): Promise<Buffer | undefined> {
    for (;;) {
      const { held, markBytes } = this;
      const at = held.indexOf(markBytes);
      if (at === 0) {
        this.held = held.subarray(markBytes.length);
        return undefined;
      }
      const end = at > 0 ? at : this.lengthBeforeCutMark();
      if (end > 0) {
        this.held = held.subarray(end);
        return held.subarray(0, end);
      }
      // How the script ended says more than a broken pipe does.
      const next = await this.chunks.next().catch(() => undefined);
      if (!next || next.done) {
        this.isOver = true;
        return undefined;
      }
      this.held = held.length > 0 ? Buffer.concat([held, next.value]) : next.value;
    }
  }

  /** Whether a mark ended the part. */
  async skipPart(): Promise<boolean> {
    while (await this.read());
    return !this.isOver;
  }

  async skipAll(): Promise<void> {
    while (await this.skipPart());
  }

  private lengthBeforeCutMark(): number {
    const { held, markBytes } = this;
    const tailStart = Math.max(held.length - markBytes.length, 0);
    const at = held.subarray(tailStart).lastIndexOf(markBytes[0]!);
    if (at < 0) return held.length;
    const tail = held.subarray(tailStart + at);
    return tail.equals(markBytes.subarray(0, tail.length)) ? tailStart + at : held.length;
  }
}
