import type { ListedFile } from '../../../core/contracts/file-store.js';
import type { Split } from '../../../core/contracts/split.js';
import { codeOf } from '../../../core/errors.js';
import { advice } from '../../../core/options/advice.js';
import type { Attempt } from '../../attempt/attempt.js';
import { WrongGuess } from '../../guess/guessed-check.js';
import type { Transfer } from '../../spec.js';
import type { Part, TaskResult } from '../part.js';
import type { Runner } from '../runner.js';
import type { TaskSpec } from '../task.js';
import { Pool } from './pool.js';
import { ResumeState } from './resume-state.js';
import { threadUseOf } from './thread-use.js';
import { WorkFolder } from './work-folder.js';

/** Enough that the last splits leave little time in which some threads are idle. */
const SPLITS_PER_TASK = 8;
const LEAST_SPLIT_BYTES = 1024 * 1024;
const MOST_SPLIT_BYTES = 64 * 1024 * 1024;

/** The parts for each task that may wait for the target. */
const PARTS_AHEAD = 3;

/** After these a resume would fail in the same way, or find its files changed. */
const PERMANENT_FAILURES = new Set<unknown>(['BAD_RECORD', 'BAD_VALUE', 'COLUMN_MISMATCH', 'OPERATOR']);

/** Runs tasks on this machine's threads, and stages their parts in a local folder. */
export class ThreadRunner implements Runner {
  readonly skipsLoneSplit: boolean;
  declines: boolean;
  private readonly leastBytes: number;
  private readonly parallel: number;
  private readonly pool: Pool;
  private readonly folder: WorkFolder;
  /** Present for files, whose parts are kept until the commit. */
  private state: ResumeState | undefined;

  constructor(
    private readonly transfer: Transfer,
    private readonly attempt: Attempt,
  ) {
    const { resume, staging } = transfer.spec.splits!;
    const { threads, leastBytes } = threadUseOf(transfer);
    this.parallel = threads;
    this.leastBytes = leastBytes;
    this.declines = leastBytes === Infinity;
    this.skipsLoneSplit = !resume;
    this.folder = new WorkFolder(staging, transfer);
    this.pool = new Pool(threads);
    attempt.cancellation.whenFailed(() => void this.pool.close());
  }

  async prepare(files: readonly ListedFile[] | undefined): Promise<void> {
    await this.folder.takeOver(this.transfer.spec.splits!.resume === true);
    if (files) this.state = await ResumeState.open(this.folder, files, this.transfer, this.attempt);
  }

  sizeOf(totalBytes: number): number {
    if (totalBytes < this.leastBytes) {
      this.declines = true;
      // Only the user knows whether their operators are slow.
      if (this.transfer.transform && totalBytes > LEAST_SPLIT_BYTES)
        this.attempt.warn(
          `the source was read without splits, as threads pay at its size only for slow operators; to use them anyway, ${advice('transfer', 'splitBytes', this.usualSizeOf(totalBytes))}`,
        );
      return Math.ceil(this.leastBytes);
    }
    const size = this.transfer.spec.splits!.splitBytes ?? this.usualSizeOf(totalBytes);
    return this.state ? (this.state.splitBytes ??= size) : size;
  }

  async *run(spec: TaskSpec, splits: AsyncIterable<Split>): AsyncGenerator<Part> {
    const { folder, state } = this;
    await folder.create();
    await state?.begin(spec);
    const iterator = splits[Symbol.asyncIterator]();
    const ahead: Promise<Promise<TaskResult>[]>[] = [];
    let started: Promise<unknown> = Promise.resolve();
    for (let asked = 0, index = 0; ; index++) {
      // Tasks start in order, each as soon as a thread is free, whatever the target is doing.
      while (ahead.length < PARTS_AHEAD * this.parallel) {
        const own = asked++;
        ahead.push((started = started.then(() => this.start(spec, iterator, own))) as (typeof ahead)[number]);
        started.catch(() => {});
      }
      const [outcome] = await ahead.shift()!;
      if (!outcome) break;
      yield { outcome: await outcome, chunks: folder.chunksOf(index) };
      if (!state) await folder.removePart(index);
    }
    state?.report();
  }

  async beforeCommit(): Promise<void> {
    await this.state?.markCommitting();
  }

  async close(failure: unknown): Promise<void> {
    await this.pool.close();
    // A wrong guess shows nothing about the state, which may be that of the better one.
    const isPermanent = PERMANENT_FAILURES.has(codeOf(failure)) && !(failure instanceof WrongGuess);
    const mayResume = this.transfer.spec.splits!.resume === true && failure !== undefined && !isPermanent;
    if (mayResume) await this.state?.failed(failure);
    await this.folder.release(mayResume);
  }

  private usualSizeOf(totalBytes: number): number {
    const share = Math.ceil(totalBytes / (SPLITS_PER_TASK * this.parallel));
    return Math.min(Math.max(share, LEAST_SPLIT_BYTES), MOST_SPLIT_BYTES);
  }

  /** Resolves once the next split has been started, to its outcome in a list, which is empty after the last. */
  private async start(
    spec: TaskSpec,
    splits: AsyncIterator<Split>,
    index: number,
  ): Promise<Promise<TaskResult>[]> {
    const { pool, folder, state } = this;
    this.attempt.signal.throwIfAborted();
    const next = await splits.next();
    if (next.done) return [];
    const split = next.value;
    const kept = await state?.finished(index, split);
    if (kept) return [Promise.resolve(kept)];
    await pool.whenFree();
    const outcome = pool.start({ spec, split, path: folder.partPath(index) }).then(
      async (made) => {
        if (!made.failure) await state?.finish(index, split, made);
        return made;
      },
      (error: unknown) => folder.failed(error),
    );
    outcome.catch(() => {});
    return [outcome];
  }
}
