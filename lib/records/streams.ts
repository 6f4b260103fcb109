import type { Readable, Writable } from 'node:stream';
import type { Model, Row } from '../core/types.js';
import type { Result } from '../engine/summary.js';

/** An object-mode stream of plain records. */
export interface Reader<Record = Row> extends Readable {
  /** The model of the records. This opens the source, so read the stream to its end or destroy it. */
  describe(): Promise<Model>;
  /** What a summary would warn of, so far. */
  readonly warnings: readonly string[];
  /** This form lets it pass for the `NodeJS.ReadableStream` that `pipeline()` wants, which gives text or bytes. */
  [Symbol.asyncIterator](unused: void): ReturnType<Readable[typeof Symbol.asyncIterator]>;
  [Symbol.asyncIterator](): NodeJS.AsyncIterator<Record>;
}

/** An object-mode stream that commits, then finishes. Destroying it rolls back, until the commit has been sent. */
export interface Writer extends Writable {
  /** What really happened. It never rejects. */
  readonly result: Promise<Result>;
}
