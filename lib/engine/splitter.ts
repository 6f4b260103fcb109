import type { Source } from '../core/contracts/source.js';
import type { Plan } from '../core/contracts/target.js';
import { WindlassError } from '../core/errors.js';

/** Has tasks read the source, for one attempt. Calls come in this order, and `close` comes whatever happened. */
export interface Splitter {
  /** Takes the source with its types, before any reshaping. False means that it is to be read as usual. */
  divide(source: Source): Promise<boolean>;
  /** Writes the rows of every split, in order, and returns the number stored. */
  move(plan: Plan, canGuessAgain: boolean, onShare: (share: number) => void): Promise<number>;
  readonly count: number;
  beforeCommit(): Promise<void>;
  /** `failure` is undefined after a commit. It never fails. */
  close(failure: unknown): Promise<void>;
}

/** Splits understood one file in different ways, so only reading it in one can give the usual result. */
export class SplitsDiffer extends WindlassError {
  constructor(subject: string) {
    super(
      'BAD_VALUE',
      `${subject} is spelled differently in different splits; state the spelling with an option`,
    );
  }
}
