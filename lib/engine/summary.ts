import { isCommitUnknown } from './attempt/cancellation.js';

export interface Summary {
  readonly read: number;
  readonly written: number;
  readonly rejected: number;
  readonly seconds: number;
  readonly warnings: readonly string[];
  /** The number of splits, if the source was read in splits. */
  readonly splits?: number;
  /** What became of the further outputs of operators. */
  readonly outputs?: readonly {
    readonly location: string;
    readonly written: number;
    readonly rejected: number;
  }[];
  /** The SQL that a dry run would have run. */
  readonly statements?: readonly string[];
}

/** After `failed`, the target is as it was. After `unknown`, it may have its old rows or its new ones. */
export type Outcome =
  { readonly outcome: 'committed' } | { readonly outcome: 'failed' | 'unknown'; readonly error: unknown };

/** What became of a transfer. */
export type Result = Summary & Outcome;

export function failedWith(error: unknown): Outcome {
  return { outcome: isCommitUnknown(error) ? 'unknown' : 'failed', error };
}

/** The summary of a transfer that never started. */
export const NOTHING_DONE: Summary = { read: 0, written: 0, rejected: 0, seconds: 0, warnings: [] };

/** `start` is a value of `performance.now()`. */
export function secondsSince(start: number): number {
  return Math.round(performance.now() - start) / 1000;
}
