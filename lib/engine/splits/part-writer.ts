import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { crc32 } from 'node:zlib';
import type { Batch } from '../../core/batch.js';
import { type Fault, faultError, located, type Origin } from '../../core/fault.js';
import type { RejectSink } from '../attempt/attempt.js';
import { bytesOf, type Frame, type Reject } from './part.js';

const BUFFERED_BYTES = 1024 * 1024;

/** Bad rows share a frame, as making one costs far more than a row does. */
const MOST_HELD_REJECTS = 1000;

/** Writes the part of one task. Bad rows go into it too, and count against the limit when the parts are read in order. */
export class PartWriter implements RejectSink {
  readonly chunks = new PassThrough({ highWaterMark: BUFFERED_BYTES });
  size = 0;
  checksum = 0;
  private rejected = 0;
  private held: Reject[] = [];
  private heldCharacters = 0;

  constructor(
    private readonly maxRejects: number | undefined,
    private readonly signal: AbortSignal,
  ) {}

  get isEnabled(): boolean {
    return this.maxRejects !== undefined;
  }

  async reject(origin: Origin, line: number, fault: Fault, originalText: () => string): Promise<void> {
    const text = fault.text ?? originalText();
    const position = located(origin, line);
    this.held.push({
      origin: position.origin,
      line: position.line,
      fault: Object.assign({}, fault, { text }),
    });
    this.heldCharacters += text.length;
    if (this.held.length >= MOST_HELD_REJECTS || this.heldCharacters >= BUFFERED_BYTES) await this.write();
    // This split alone has failed the transfer.
    if (++this.rejected > (this.maxRejects ?? 0)) throw faultError(origin, line, fault);
  }

  /** Writes the bad rows that came before, and then any frame. */
  async write(frame?: Frame): Promise<void> {
    const { chunks, signal } = this;
    signal.throwIfAborted();
    this.addHeld();
    if (frame) this.add(frame);
    if (chunks.writableNeedDrain) await once(chunks, 'drain', { signal });
  }

  /** Comes whatever happened, since the last bad row may be what failed the task. */
  end(): void {
    if (!this.chunks.destroyed) this.addHeld();
    this.chunks.end();
  }

  private addHeld(): void {
    if (this.held.length > 0) this.add({ kind: 'rejects', rejects: this.held });
    this.held = [];
    this.heldCharacters = 0;
  }

  private add(frame: Frame): void {
    for (const bytes of bytesOf(frame)) {
      this.size += bytes.length;
      this.checksum = crc32(bytes, this.checksum);
      this.chunks.write(bytes);
    }
  }
}

export function frameOf({ origin, width, rows, bytes, used, cells, lines, spans }: Batch): Frame {
  const filled = {
    kind: 'batch',
    width,
    rows,
    bytes: bytes.subarray(0, used),
    cells: cells.subarray(0, 2 * rows * width),
    lines: lines.subarray(0, rows),
    spans: spans?.subarray(0, 2 * rows),
  } as const;
  if (!origin.locate) return { ...filled, origins: [origin] };

  const origins: Origin[] = [];
  const indexes = new Uint32Array(rows);
  const ownLines = filled.lines.map((line, row) => {
    const own = located(origin, line);
    if (own.origin !== origins.at(-1)) origins.push(own.origin);
    indexes[row] = origins.length - 1;
    return own.line;
  });
  return { ...filled, origins, lines: ownLines, indexes: origins.length > 1 ? indexes : undefined };
}
