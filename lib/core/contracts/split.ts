import type { Origin } from '../fault.js';

/** A share of a source's rows, as plain JSON that only its own kind of source reads. */
export type Split = object;

/** What a source that is opened by a task is to read. */
export interface Assignment {
  readonly common: unknown;
  readonly split: Split;
}

/** The bytes of the source that a split should have, given about how many there are in all. */
export type SplitSize = (totalBytes: number) => number;

/** A source, divided. */
export interface Division {
  /** What every task must know besides its split. It can be cloned to another thread. */
  readonly common: unknown;
  /** In the order of their rows, and at least one. A table's can be read for as long as the source is open. */
  readonly splits: AsyncIterable<Split> | Iterable<Split>;
  /** Present if a writer could change the source between two of the splits. It is the one split that has every row. */
  readonly whole?: Split;
}

/** The origin of a table's rows in one split, which numbers them from 1. */
export interface SplitOrigin extends Origin {
  readonly isSplit: true;
}
