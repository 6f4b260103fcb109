import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import type { Split } from '../../../core/contracts/split.js';
import type { TaskResult } from '../part.js';
import type { TaskSpec } from '../task.js';
import type { StagingAddress } from './staging-address.js';

// What passes between SparkRunner, spark/launcher.py and the program of a task.

/** The folder of this package. */
export const HOME = fileURLToPath(new URL('../../../../../', import.meta.url));
export const { version: VERSION } = createRequire(HOME)('./package.json') as { version: string };

/** What every task is told. It reads one line: this in V8's format and Base64, a space, and its `NumberedSplit` in JSON. */
export interface TaskRequest {
  readonly version: string;
  readonly spec: TaskSpec;
  readonly staging: StagingAddress;
  /** The staging folder is on the target's store, so tasks make the files that the EncoderSpec allows. */
  readonly makesFiles: boolean;
  readonly workingFolder: string;
  readonly umask: number;
  readonly variables: Readonly<Record<string, string>>;
}

export interface NumberedSplit {
  /** From 0, and padded so that names sort in the order of the splits. */
  readonly number: string;
  readonly split: Split;
}

/** Starts the line on which a task prints its `TaskReport`. */
export const DONE = 'windlass-done: ';
/** Starts the line on which a task prints a `TaskFailure` that another attempt may not meet. */
export const FAILED = 'windlass-failed: ';

export interface TaskReport {
  /** Of the part, in the staging folder. No other attempt uses it. */
  readonly name: string;
  readonly outcome: TaskResult;
}

export interface Request {
  readonly order: string;
  readonly splits: readonly string[];
  /** The paths on executors, unless Spark's settings give others. */
  readonly node: string;
  readonly home: string;
}

/** One report for each split and in their order, or what Spark threw. */
export type Answer = { readonly reports: readonly string[] } | { readonly error: string };
