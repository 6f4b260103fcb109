import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { crc32 } from 'node:zlib';
import type { Assignment } from '../../core/contracts/split.js';
import { Attempt } from '../attempt.js';
import { type Fault, faultError, located, type Origin } from '../../core/fault.js';
import { bytesOf, type Frame, type Outcome } from './part.js';

const BUFFERED_BYTES = 1024 * 1024;

/** The context of one task. Its bad rows go into its part, and are judged when the parts are read in order. */
export class TaskContext extends Attempt {
  readonly assignment: Assignment;
  readonly part = new PassThrough({ highWaterMark: BUFFERED_BYTES });
  private readonly maxRejects: number | undefined;
  private readonly readings = new Map<string, () => string | undefined>();
  private size = 0;
  private checksum = 0;

  constructor(assignment: Assignment, maxRejects: number | undefined, signal: AbortSignal) {
    super(signal);
    this.assignment = assignment;
    this.maxRejects = maxRejects;
  }

  override get rejectsRows(): boolean {
    return this.maxRejects !== undefined;
  }

  get outcome(): Omit<Outcome, 'failure'> {
    const { size, checksum } = this;
    const assumed = [...this.readings].flatMap(([subject, tell]) => {
      const reading = tell();
      return reading === undefined ? [] : [[subject, reading] as const];
    });
    return { read: this.sourceRows?.() ?? this.read, size, checksum, notes: [...this.notes], assumed };
  }

  recordGuess(subject: string, reading: () => string | undefined): void {
    this.readings.set(subject, reading);
  }

  override async reject(
    origin: Origin,
    line: number,
    fault: Fault,
    originalText: () => string,
  ): Promise<void> {
    const own = located(origin, line);
    const { name, unit } = own.origin;
    const text = fault.text ?? originalText();
    await this.add({ kind: 'reject', origin: { name, unit }, line: own.line, fault: { ...fault, text } });
    // This split alone has failed the transfer.
    if (++this.rejected > (this.maxRejects ?? 0)) throw faultError(origin, line, fault);
  }

  async add(frame: Frame): Promise<void> {
    this.signal.throwIfAborted();
    for (const bytes of bytesOf(frame)) {
      this.size += bytes.length;
      this.checksum = crc32(bytes, this.checksum);
      this.part.write(bytes);
    }
    if (this.part.writableNeedDrain) await once(this.part, 'drain', { signal: this.signal });
  }
}
