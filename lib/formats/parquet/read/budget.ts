import { MIB } from '../limits.js';

/** Pages are unpacked ahead only while all pages together take less than this. */
const MAX_AHEAD_BYTES = 32 * MIB;

/** The memory that the readers of one file hold together, and their work in the background. */
export class Budget {
  /** The current pages and dictionaries. */
  held = 0;
  /** The pages that were unpacked before they were needed. */
  ahead = 0;
  private queue: Promise<unknown> = Promise.resolve();
  private isStopped = false;

  /** Counts a page as `ahead`, if there is room for it. */
  reserve(size: number): boolean {
    if (this.held + this.ahead + size > MAX_AHEAD_BYTES) return false;
    this.ahead += size;
    return true;
  }

  /** Runs one piece of work at a time, which leaves a core and the thread pool free for the rows in hand. */
  inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.queue.then(() => (this.isStopped ? undefined : work()));
    this.queue = done.catch(() => {});
    return done;
  }

  /** Drops the work that has not begun, and waits for the rest. */
  async stop(): Promise<void> {
    this.isStopped = true;
    await this.queue;
  }
}
