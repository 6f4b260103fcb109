import type { Piece } from '../../core/contracts/format.js';
import type { Attempt } from '../attempt.js';
import { SplitsDiffer } from '../splitter.js';
import { Batch } from '../../core/batch.js';
import type { Origin, Position } from '../../core/fault.js';
import { MixedOrigin } from '../../core/mixed-origin.js';
import { errorOf } from './failure.js';
import { type Frame, framesOf, type Outcome, type Part } from './part.js';

type BatchFrame = Extract<Frame, { kind: 'batch' }>;

/** Reads parts in order, so that rows, rejects, warnings and the first error are those of one pass over the source. */
export class Replay {
  /** The parts that have been read, and the rows of the source in them. */
  parts = 0;
  sourceRows = 0;
  private readonly attempt: Attempt;
  private readonly table: Origin | undefined;
  private readonly origins = new Map<string, Origin>();
  private readonly mixed = new MixedOrigin();
  private readonly assumed = new Map<string, string>();

  /** The splits of a `table` each number their rows from 1, under a name that starts with the table's. */
  constructor(attempt: Attempt, table: Origin | undefined) {
    this.attempt = attempt;
    this.table = table;
  }

  async *batches(parts: AsyncIterable<Part>): AsyncGenerator<Batch> {
    for await (const frame of this.frames(parts)) yield this.batchOf(frame as BatchFrame);
  }

  async *pieces(parts: AsyncIterable<Part>): AsyncGenerator<Piece> {
    for await (const frame of this.frames(parts)) {
      this.attempt.read += frame.rows;
      yield frame;
    }
  }

  private async *frames(parts: AsyncIterable<Part>): AsyncGenerator<Exclude<Frame, { kind: 'reject' }>> {
    const { attempt } = this;
    for await (const part of parts) {
      const { outcome } = part;
      this.compare(outcome);
      if (outcome.failure?.kind) throw errorOf(outcome.failure);
      for await (const frame of framesOf(part)) {
        attempt.signal.throwIfAborted();
        if (frame.kind !== 'reject') {
          yield frame;
          continue;
        }
        const { origin, line } = this.startOf(frame.origin);
        attempt.read++;
        await attempt.reject(origin, line + frame.line, frame.fault, () => '');
      }
      if (outcome.failure) throw errorOf(outcome.failure);
      for (const [message, values] of outcome.notes) attempt.count(message, values);
      this.sourceRows += outcome.read;
      this.parts++;
    }
  }

  private compare({ assumed }: Outcome): void {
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
    const { table, origins } = this;
    if (table && origin.name.startsWith(`${table.name}, split `))
      return { origin: table, line: this.sourceRows };
    if (!origins.has(origin.name)) origins.set(origin.name, origin);
    return { origin: origins.get(origin.name)!, line: 0 };
  }
}
