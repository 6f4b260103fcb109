import type { Context } from '../core/contracts/context.js';
import type { PendingFile } from '../core/contracts/file-store.js';
import type { Batch } from '../core/batch.js';
import { redactedOf, WindlassError } from '../core/errors.js';
import { type Fault, faultError, located, type Origin } from '../core/fault.js';
import { RejectsFile, type RejectsPolicy } from './rejects.js';

/** One try at a transfer: its cancellation, its counts and its warnings. */
export class Attempt implements Context {
  read = 0;
  rejected = 0;
  skipped = 0;
  scanWholeSource = false;
  isPreview = false;
  /** Counts the source's own rows, where operators make those that are `read`. */
  sourceRows: (() => number) | undefined;
  private readonly policy: RejectsPolicy | undefined;
  private file: PendingFile | undefined;
  private rejects: RejectsFile | undefined;
  private readonly controller = new AbortController();
  private readonly userSignal: AbortSignal | undefined;
  protected readonly notes = new Map<string, number>();
  private detached = false;

  constructor(userSignal: AbortSignal | undefined, policy?: RejectsPolicy) {
    this.policy = policy;
    this.userSignal = userSignal;
    if (userSignal?.aborted) this.cancel();
    else userSignal?.addEventListener('abort', this.cancel);
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  get rejectsRows(): boolean {
    return this.policy !== undefined;
  }

  get warnings(): string[] {
    return [...this.notes].map(([message, values]) =>
      values === 0 ? message : `${message} (${values} ${values === 1 ? 'value' : 'values'})`,
    );
  }

  fail(error: unknown): void {
    if (!this.detached) this.controller.abort(error);
  }

  whenFailed(listener: (error: unknown) => void): void {
    const { signal } = this;
    if (signal.aborted) listener(signal.reason);
    else signal.addEventListener('abort', () => listener(signal.reason));
  }

  warn(message: string): void {
    this.notes.set(message, 0);
  }

  count(message: string, values = 1): void {
    this.notes.set(message, (this.notes.get(message) ?? 0) + values);
  }

  countSkipped(rows: number): void {
    this.skipped += rows;
  }

  forgetCounts(): void {
    for (const [message, values] of this.notes) if (values > 0) this.notes.delete(message);
  }

  /** Whether its rejects stay out of sight if it fails. Asking changes nothing. */
  async hidesRejects(): Promise<boolean> {
    return (await this.rejectsFile())?.atomic ?? true;
  }

  /** Comes before any row is rejected. */
  async openRejects(): Promise<void> {
    const file = await this.rejectsFile();
    if (file) this.rejects = new RejectsFile(file, this);
  }

  async reject(origin: Origin, line: number, fault: Fault, originalText: () => string): Promise<void> {
    if (!this.policy) throw faultError(origin, line, fault);
    this.signal.throwIfAborted();
    const { limit } = this.policy;
    // Two stages may reject rows at once, and only one may pass the limit.
    if (this.rejected > limit) throw await new Promise((resolve) => this.whenFailed(resolve));
    const isPastLimit = ++this.rejected > limit;
    const own = located(origin, line);
    await this.rejects!.add(own.origin, own.line, fault, fault.text ?? originalText(), this.signal);
    if (!isPastLimit) return;
    // The rows so far show what is wrong with the source.
    await this.publishRejects();
    const last = faultError(origin, line, fault);
    const { source, column, value } = last;
    const start = `more rows were bad than maxRejects=${limit} allows; the last: `;
    const details = { source, line: own.line, column, value, redacted: start + redactedOf(last) };
    throw this.causeOf(new WindlassError('TOO_MANY_REJECTS', start + last.message, details));
  }

  async refuseMostlyRejected(written: number, label: string): Promise<void> {
    const { rejected } = this;
    if (this.policy?.limit !== Infinity || rejected <= written) return;
    await this.publishRejects();
    const message = `${rejected} of ${rejected + written} rows were bad, so ${label} keeps its old rows; to replace them anyway, pass --max-rejects ${rejected}`;
    throw new WindlassError('TOO_MANY_REJECTS', message);
  }

  async removeRejects(batch: Batch): Promise<Batch> {
    if (batch.faults.size === 0) return batch;
    for (const row of batch.faultyRows())
      await this.reject(batch.origin, batch.lines[row]!, batch.faults.get(row)!, () =>
        batch.originalText(row),
      );
    return batch.withoutFaults();
  }

  /** Counts, converts and screens batches, and passes on those that still have rows. */
  async *screened(
    batches: AsyncIterable<Batch>,
    convert: (batch: Batch) => Batch,
    onBatch?: () => void,
  ): AsyncGenerator<Batch> {
    for await (const batch of batches) {
      this.read += batch.rows;
      const fitted = await this.removeRejects(convert(batch));
      if (fitted.rows > 0) yield fitted;
      onBatch?.();
    }
  }

  async publishRejects(): Promise<void> {
    await this.rejects?.publish();
  }

  /** Releases what the attempt holds. It never fails. */
  async close(): Promise<void> {
    this.detach();
    await this.rejects?.discard();
  }

  /** Fails the attempt, and returns its first failure: later ones only follow from the teardown. */
  causeOf(error: unknown): unknown {
    this.fail(error);
    const isPartial = error instanceof WindlassError && error.code === 'COMMIT_UNKNOWN';
    return this.signal.aborted && !isPartial ? this.signal.reason : error;
  }

  /** From here on nothing can cancel the attempt. */
  detach(): void {
    this.detached = true;
    this.userSignal?.removeEventListener('abort', this.cancel);
  }

  private async rejectsFile(): Promise<PendingFile | undefined> {
    return (this.file ??= await this.policy?.createFile(this));
  }

  private readonly cancel = (): void => {
    const cause: unknown = this.userSignal?.reason;
    const isOwnFailure = cause instanceof WindlassError && cause.code === 'INTERNAL';
    this.fail(isOwnFailure ? cause : new WindlassError('ABORTED', 'the transfer was cancelled', { cause }));
  };
}
