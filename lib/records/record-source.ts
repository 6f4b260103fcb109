import { Writable } from 'node:stream';
import type { Context } from '../core/contracts/context.js';
import type { Source } from '../core/contracts/source.js';
import { deferred, untilAborted } from '../core/promises.js';
import type { Model } from '../core/types.js';
import { sourceEndpoint } from '../endpoints/endpoint.js';
import { RECORDS } from './record-batcher.js';
import { RecordFeed } from './record-feed.js';
import { RecordSample } from './record-sample.js';

export interface RecordSourceOptions {
  /** The model of the records, if it is known. */
  readonly model: Promise<LoadedModel> | undefined;
  /** The user stated that model, so the target is written by it too. */
  readonly isStated: boolean;
  /** Someone may be waiting for the output, so records are not held back for long. */
  readonly live: boolean;
}

export interface LoadedModel {
  readonly model: Model;
  readonly warnings?: readonly string[];
  /** The columns whose types a reader guessed. */
  readonly guessed?: ReadonlySet<string>;
}

export type Done = (error?: Error | null) => void;

const LIVE_FLUSH_MS = 100;

/**
 * A Writable whose records are the source of a transfer. The transfer opens its target only once there are records
 * or the stream ends, so that a reader of the same table opens first.
 */
export class RecordSource extends Writable {
  readonly endpoint = sourceEndpoint(RECORDS.name, (context) => this.open(context));
  /** The columns that are declared to be text, once the target is open. */
  readonly textColumns = new Set<string>();
  private readonly sample = new RecordSample();
  private readonly started = deferred<void>();
  private readonly planned = deferred<RecordFeed>();
  private hasStarted = false;
  private feed: RecordFeed | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly options: RecordSourceOptions) {
    super({ objectMode: true });
  }

  /** Tells it the columns to have if its first records are all rejected. */
  announce(model: Model | undefined): void {
    this.sample.announced = model;
  }

  override _write(record: unknown, encoding: BufferEncoding, done: Done): void {
    if (this.options.live) this.timer ??= setTimeout(this.flush, LIVE_FLUSH_MS);
    if (this.feed) {
      if (this.feed.add(record)) done();
      else this.feed.whenRoom(done);
      return;
    }
    if (this.options.model || this.hasStarted) {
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
    done();
  }

  override _destroy(error: Error | null, done: Done): void {
    clearTimeout(this.timer);
    done(error);
  }

  /** Lets the source open. It resolves once the target is ready for records, and never if the transfer fails first. */
  protected start(): Promise<RecordFeed> {
    this.hasStarted = true;
    this.started.resolve();
    return this.planned.promise;
  }

  private async open(context: Context): Promise<Source> {
    const { sample, options } = this;
    const loaded = await untilAborted(
      this.started.promise.then(() => options.model),
      context.signal,
    );
    for (const warning of loaded?.warnings ?? []) context.warn(warning);
    const feed = new RecordFeed(loaded?.model, loaded?.guessed ?? new Set(), sample, context);
    return {
      ...feed.source,
      targetModel: options.isStated ? loaded?.model : undefined,
      onPlan: ({ targetColumns, table }) => {
        const types = targetColumns.map((column) => column?.type);
        for (const name of feed.storedAs(types, table === 'existing')) this.textColumns.add(name);
        for (const record of sample.records.splice(0)) feed.add(record);
        this.planned.resolve((this.feed = feed));
      },
    };
  }

  private readonly flush = (): void => {
    this.timer = undefined;
    void this.start().then((feed) => feed.flush());
  };
}
