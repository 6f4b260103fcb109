import type { ListedFile } from '../../core/contracts/file-store.js';
import type { Split } from '../../core/contracts/split.js';
import type { Part } from './part.js';
import type { TaskSpec } from './task.js';

/** Where tasks run and their parts are staged, for one attempt. Calls come in this order. */
export interface Runner {
  /** One split is better read without it. */
  readonly skipsLoneSplit: boolean;
  /** The source is better read without it. It may turn true when `sizeOf` learns the source's size. */
  readonly declines?: boolean;
  /** A source that cannot be divided is refused, instead of being read without it. */
  readonly requiresSplits?: boolean;
  /** Its tasks make the target's files where its EncoderSpec allows that, on the target's store. */
  readonly makesFiles?: boolean;
  /** Comes before the source is divided. `files` are absent for a table. */
  prepare(files: readonly ListedFile[] | undefined): Promise<void>;
  /** The bytes that a split should have, of a source that has about this many. */
  sizeOf(totalBytes: number): number;
  /** Exactly one part for each split, in their order. Each is read before the next is asked for. */
  run(spec: TaskSpec, splits: AsyncIterable<Split>): AsyncIterable<Part>;
  beforeCommit(): Promise<void>;
  /** Stops every task and removes what no later run can use. It comes whatever happened, and never fails. */
  close(failure: unknown): Promise<void>;
}
