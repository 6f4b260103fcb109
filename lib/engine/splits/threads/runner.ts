import type { ListedFile } from '../../../core/contracts/file-store.js';
import type { Split } from '../../../core/contracts/split.js';
import type { Attempt } from '../../attempt.js';
import { WrongGuess } from '../../guess/guessed-check.js';
import { codeOf } from '../../../core/errors.js';
import type { Brief } from '../brief.js';
import type { Outcome, Part } from '../part.js';
import type { Runner } from '../runner.js';
import type { Splittable } from '../splittable.js';
import { Pool } from './pool.js';
import { ResumeState } from './resume-state.js';
import { WorkFolder } from './work-folder.js';

/** Enough that the last splits leave little time in which some threads are idle. */
const SPLITS_PER_TASK = 8;
const LEAST_SPLIT_BYTES = 1024 * 1024;
const MOST_SPLIT_BYTES = 64 * 1024 * 1024;

/** The parts for each task that may wait for the target. */
const PARTS_AHEAD = 3;

/** After these a resume would fail in the same way, or find its files changed. */
const LASTING_FAILURES = new Set<unknown>(['BAD_RECORD', 'BAD_VALUE', 'COLUMN_MISMATCH', 'OPERATOR']);

/** Runs tasks on this machine's threads, and stages their parts in a local folder. */
export class ThreadRunner implements Runner {
  readonly skipsLoneSplit: boolean;
  private readonly transfer: Splittable;
  private readonly attempt: Attempt;
  private readonly parallel: number;
  private readonly pool: Pool;
  private readonly folder: WorkFolder;
  /** Present for files, whose parts are kept until the commit. */
  private state: ResumeState | undefined;

  constructor(transfer: Splittable, attempt: Attempt) {
    const { parallel = 1, resume, staging } = transfer.options;
    this.transfer = transfer;
    this.attempt = attempt;
    this.parallel = parallel;
    this.skipsLoneSplit = !resume;
    this.folder = new WorkFolder(staging, transfer);
    this.pool = new Pool(parallel);
    attempt.whenFailed(() => void this.pool.close());
  }

  async prepare(files: readonly ListedFile[] | undefined): Promise<void> {
    await this.folder.takeOver(this.transfer.options.resume === true);
    if (files) this.state = await ResumeState.open(this.folder, files, this.transfer, this.attempt);
  }

  sizeOf(totalBytes: number): number {
    const share = Math.ceil(totalBytes / (SPLITS_PER_TASK * this.parallel));
    const size =
      this.transfer.options.splitBytes ?? Math.min(Math.max(share, LEAST_SPLIT_BYTES), MOST_SPLIT_BYTES);
    return this.state ? (this.state.splitBytes ??= size) : size;
  }

  async *run(brief: Brief, splits: AsyncIterable<Split>): AsyncGenerator<Part> {
    const { folder, state } = this;
    await folder.create();
    await state?.begin(brief);
    const iterator = splits[Symbol.asyncIterator]();
    const ahead: Promise<Promise<Outcome>[]>[] = [];
    let started: Promise<unknown> = Promise.resolve();
    for (let asked = 0, index = 0; ; index++) {
      // Tasks start in order, each as soon as a thread is free, whatever the target is doing.
      while (ahead.length < PARTS_AHEAD * this.parallel) {
        const own = asked++;
        ahead.push(
          (started = started.then(() => this.start(brief, iterator, own))) as (typeof ahead)[number],
        );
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
    const isLasting = LASTING_FAILURES.has(codeOf(failure)) && !(failure instanceof WrongGuess);
    const mayResume = this.transfer.options.resume === true && failure !== undefined && !isLasting;
    if (mayResume) await this.state?.failed(failure);
    await this.folder.release(mayResume);
  }

  /** Resolves once the next split has been started, to its outcome in a list, which is empty after the last. */
  private async start(
    brief: Brief,
    splits: AsyncIterator<Split>,
    index: number,
  ): Promise<Promise<Outcome>[]> {
    const { pool, folder, state } = this;
    this.attempt.signal.throwIfAborted();
    const next = await splits.next();
    if (next.done) return [];
    const split = next.value;
    const kept = await state?.finished(index, split);
    if (kept) return [Promise.resolve(kept)];
    await pool.vacancy();
    const outcome = pool.start({ brief, split, path: folder.partPath(index) }).then(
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
