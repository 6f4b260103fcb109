import { Writable } from 'node:stream';
import { type Result, runTransfer, type Transfer } from '../engine/transfer.js';
import type { Endpoint } from '../endpoints/endpoint.js';
import { WindlassError } from '../core/errors.js';
import type { Model } from '../core/types.js';
import { RecordFeed } from './record-feed.js';
import { RecordSample } from './record-sample.js';

interface Writing extends Pick<Transfer, 'conversion' | 'rejects' | 'signal' | 'dryRun'> {
  readonly endpoint: Endpoint;
  readonly openTargetAt: (endpoint: Endpoint) => Transfer['openTarget'];
  readonly model: Promise<Model> | undefined;
  /** The model's columns whose types a reader guessed. It is filled by the time that the model is there. */
  readonly guessed: ReadonlySet<string>;
  /** Someone may be waiting for the output, so records are not held back for long. */
  readonly live: boolean;
}

type Done = (error?: Error | null) => void;

const LIVE_FLUSH_MS = 100;

/**
 * Runs a transfer whose source is the records written to it. The target is opened only once there are records
 * or the stream ends, so that a reader of the same table has its turn first.
 */
export class RecordWriter extends Writable {
  readonly result: Promise<Result>;
  endpoint: Endpoint;
  /** The columns that are declared to be text, once the target is open. */
  readonly textColumns = new Set<string>();
  private run = runTransfer;
  private readonly writing: Writing;
  private readonly cancellation = new AbortController();
  private readonly sample = new RecordSample();
  private settle!: (result: Promise<Result>) => void;
  private starting: Promise<RecordFeed> | undefined;
  private feed: RecordFeed | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(writing: Writing) {
    super({ objectMode: true });
    this.writing = writing;
    this.endpoint = writing.endpoint;
    this.result = new Promise((resolve) => (this.settle = resolve));
    if (writing.signal?.aborted) this.cancel();
    else writing.signal?.addEventListener('abort', this.cancel);
  }

  /** Before its first record, makes it a part of something larger. */
  runAs(endpoint: Endpoint, run: typeof runTransfer): void {
    this.endpoint = endpoint;
    this.run = run;
  }

  /** Tells it the columns to have if its first records are all rejected. */
  announce(model: Model | undefined): void {
    this.sample.announced = model;
  }

  override _write(record: unknown, encoding: BufferEncoding, done: Done): void {
    if (this.writing.live) this.timer ??= setTimeout(this.flush, LIVE_FLUSH_MS);
    if (this.feed) {
      if (this.feed.add(record)) done();
      else this.feed.whenRoom(done);
      return;
    }
    if (this.writing.model || this.starting) {
      void this.start().then(() => this._write(record, encoding, done));
      return;
    }
    this.sample.add(record);
    if (this.sample.full) void this.start().then(() => done());
    else done();
  }

  override _final(done: Done): void {
    clearTimeout(this.timer);
    void this.start().then((feed) => feed.end());
    void this.result.then(({ outcome }) => outcome === 'committed' && done());
  }

  override _destroy(error: Error | null, done: Done): void {
    clearTimeout(this.timer);
    this.writing.signal?.removeEventListener('abort', this.cancel);
    this.cancellation.abort(error ?? undefined);
    void this.start();
    void this.result.then(() => done(error));
  }

  /** Resolves once the target is ready for records, and never if the transfer fails first. */
  private start(): Promise<RecordFeed> {
    return (this.starting ??= new Promise((resolve) => {
      const { openTargetAt, conversion, rejects, model, guessed, dryRun } = this.writing;
      const openTarget = openTargetAt(this.endpoint);
      let feed: RecordFeed;
      let isExistingTable = false;
      const result = this.run({
        openSource: async (context) =>
          (feed = new RecordFeed(await this.unlessCancelled(model), guessed, this.sample, context)).source,
        openTarget: async (context, name) => {
          const target = await openTarget(context, name);
          isExistingTable = this.endpoint.kind === 'table' && !target.wantsTypes;
          return target;
        },
        dryRun,
        conversion,
        rejects,
        guess: false,
        signal: this.cancellation.signal,
        onPlan: (targetColumns) => {
          const types = targetColumns.map((targetColumn) => targetColumn?.type);
          for (const name of feed.storedAs(types, isExistingTable)) this.textColumns.add(name);
          for (const record of this.sample.records.splice(0)) feed.add(record);
          resolve((this.feed = feed));
        },
      });
      this.settle(result);
      void result.then((ended) => ended.outcome !== 'committed' && this.destroy(ended.error as Error));
    }));
  }

  private unlessCancelled(model: Promise<Model> | undefined): Promise<Model | undefined> {
    const { signal } = this.cancellation;
    return new Promise((resolve, reject) => {
      signal.addEventListener('abort', () => reject(new WindlassError('ABORTED', 'the writer was closed')));
      Promise.resolve(model).then(resolve, reject);
    });
  }

  private readonly flush = (): void => {
    this.timer = undefined;
    void this.start().then((feed) => feed.flush());
  };

  /** Once the commit has been sent the transfer ignores this, and the stream finishes. */
  private readonly cancel = (): void => {
    this.cancellation.abort(this.writing.signal?.reason);
    void this.start();
  };
}
