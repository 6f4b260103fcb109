import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { crc32 } from 'node:zlib';
import type { Batch } from '../../core/batch.js';
import { type Fault, faultError, located, type Origin } from '../../core/fault.js';
import type { RejectSink } from '../attempt/attempt.js';
import { bytesOf, type Frame } from './part.js';

const BUFFERED_BYTES = 1024 * 1024;

/** Writes the part of one task. Bad rows go into it too, and count against the limit when the parts are read in order. */
export class PartWriter implements RejectSink {
  readonly chunks = new PassThrough({ highWaterMark: BUFFERED_BYTES });
  size = 0;
  checksum = 0;
  private rejected = 0;

  constructor(
    private readonly maxRejects: number | undefined,
    private readonly signal: AbortSignal,
  ) {}

  get isEnabled(): boolean {
    return this.maxRejects !== undefined;
  }

  async reject(origin: Origin, line: number, fault: Fault, originalText: () => string): Promise<void> {
    const text = fault.text ?? originalText();
    await this.write({ kind: 'reject', ...located(origin, line), fault: { ...fault, text } });
    // This split alone has failed the transfer.
    if (++this.rejected > (this.maxRejects ?? 0)) throw faultError(origin, line, fault);
  }

  async write(frame: Frame): Promise<void> {
    const { chunks, signal } = this;
    signal.throwIfAborted();
    for (const bytes of bytesOf(frame)) {
      this.size += bytes.length;
      this.checksum = crc32(bytes, this.checksum);
      chunks.write(bytes);
    }
    if (chunks.writableNeedDrain) await once(chunks, 'drain', { signal });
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
