import { Batch } from '../../core/batch.js';
import type { Piece } from '../../core/contracts/format.js';
import type { Origin, Position } from '../../core/fault.js';
import { MixedOrigin } from '../../core/mixed-origin.js';
import type { Attempt } from '../attempt/attempt.js';
import { SplitsDiffer } from '../guess/guessed-check.js';
import { errorOf } from './failure.js';
import { type Frame, framesOf, type Part, type TaskResult } from './part.js';

type BatchFrame = Extract<Frame, { kind: 'batch' }>;

/** Reads parts in order, so that rows, rejects, warnings and the first error are those of one pass over the source. */
export class PartReader {
  /** The parts that have been read, and the rows of the source in them. */
  parts = 0;
  sourceRows = 0;
  private readonly origins = new Map<string, Origin>();
  private readonly mixed = new MixedOrigin();
  private readonly assumed = new Map<string, string>();

  constructor(
    private readonly attempt: Attempt,
    private readonly source: Origin,
  ) {}

  async *batches(parts: AsyncIterable<Part>): AsyncGenerator<Batch> {
    for await (const frame of this.frames(parts)) yield this.batchOf(frame as BatchFrame);
  }

  async *pieces(parts: AsyncIterable<Part>): AsyncGenerator<Piece> {
    for await (const frame of this.frames(parts)) {
      this.attempt.tally.offered += frame.rows;
      yield frame;
    }
  }

  private async *frames(parts: AsyncIterable<Part>): AsyncGenerator<Exclude<Frame, { kind: 'rejects' }>> {
    const { attempt } = this;
    for await (const part of parts) {
      const { outcome } = part;
      this.compare(outcome);
      if (outcome.failure?.kind) throw errorOf(outcome.failure);
      for await (const frame of framesOf(part)) {
        attempt.signal.throwIfAborted();
        if (frame.kind !== 'rejects') {
          yield frame;
          continue;
        }
        for (const { origin, line, fault } of frame.rejects) {
          const start = this.startOf(origin);
          attempt.tally.offered++;
          await attempt.reject(start.origin, start.line + line, fault, () => '');
        }
      }
      if (outcome.failure) throw errorOf(outcome.failure);
      for (const [message, values] of outcome.notes) attempt.tally.count(message, values);
      this.sourceRows += outcome.read;
      this.parts++;
    }
  }

  private compare({ assumed }: TaskResult): void {
    for (const [subject, reading] of assumed) {
      if ((this.assumed.get(subject) ?? reading) !== reading) throw new SplitsDiffer(subject);
      this.assumed.set(subject, reading);
    }
  }

  private batchOf({ origins, indexes, ...frame }: BatchFrame): Batch {
    const starts = origins.map((origin) => this.startOf(origin));
    const lines = frame.lines.map((line, row) => {
      const start = starts[indexes?.[row] ?? 0]!;
      return indexes ? this.mixed.lineOf(start.origin, start.line + line) : start.line + line;
    });
    return new Batch({
      ...frame,
      origin: indexes ? this.mixed : starts[0]!.origin,
      used: frame.bytes.length,
      lines,
    });
  }

  /** The one object for an origin, and what to add to a task's line numbers. */
  private startOf(origin: Origin): Position {
    const { source, origins } = this;
    if ('isSplit' in origin) return { origin: source, line: this.sourceRows };
    if (!origins.has(origin.name)) origins.set(origin.name, origin);
    return { origin: origins.get(origin.name)!, line: 0 };
  }
}
