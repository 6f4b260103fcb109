import type { Duplex } from 'node:stream';
import { isMany, many } from 'stream-chain/defs.js';
import { WindlassError } from '../../core/errors.js';
import { faultError } from '../../core/fault.js';
import type { Model } from '../../core/types.js';
import { positionOf } from '../position.js';
import { RECORDS } from '../record-batcher.js';
import { RecordWriter } from '../record-writer.js';
import { Rejected } from '../rejected.js';
import { PipedChain } from './piped-chain.js';
import { positioned } from './positioned.js';
import { OperatorRun, type StartedStage } from './run.js';
import type { Stage, StepResult } from './stage.js';

const PIPED = new WeakMap<object, PipedStage>();

/** A stage in a user's pipeline. It learns its model from the stream before it, if that can describe itself. */
export class PipedStage {
  private downstream: object | undefined;
  private upstream: { describe?(): Promise<Model> } | undefined;
  private chain: PipedChain | undefined;
  private run: OperatorRun | undefined;
  private opening: Promise<StartedStage> | undefined;
  private running: StartedStage | undefined;
  private onPiped: (() => void) | undefined;
  private count = 0;
  private isFlushed = false;

  constructor(
    private readonly stage: Stage,
    private readonly stream: Duplex,
  ) {
    PIPED.set(stream, this);
    stream.on('pipe', (upstream: object) => {
      this.upstream = upstream;
      this.onPiped?.();
    });
  }

  /** A second use would pass no records on, or lead in a cycle. */
  pipeTo(next: object): void {
    let later = PIPED.get(next);
    while (later && later !== this) later = PIPED.get(later.downstream!);
    if (later || this.stream.readableEnded)
      throw new WindlassError(
        'USAGE',
        `${this.stage.name} has been piped already; make a new operator for each use`,
      );
    this.downstream = next;
  }

  async model(): Promise<Model | undefined> {
    // It may be asked for while the pipeline is still being put together.
    await (this.upstream || this.opening
      ? undefined
      : new Promise<void>((resolve) => (this.onPiped = resolve)));
    return (await this.open()).model;
  }

  step(item: unknown): StepResult {
    const { running } = this;
    if (!running) return this.open().then(() => this.step(item));
    return this.throwingRejects(
      running.step(item instanceof Rejected ? item : positioned(item, RECORDS, ++this.count)),
    );
  }

  async *flush(): AsyncGenerator<StepResult> {
    const running = await this.open();
    yield this.throwingRejects(running.flush());
    await this.run!.finish();
    if (!PIPED.has(this.downstream!)) await this.chain!.end();
    this.isFlushed = true;
  }

  /** Comes when the stream is destroyed, as it also is after its end. It never rejects. */
  async abort(error: Error | null): Promise<void> {
    if (this.isFlushed) return;
    this.onPiped?.();
    await this.chain?.abort(error);
  }

  private open(): Promise<StartedStage> {
    this.onPiped?.();
    return (this.opening ??= this.start());
  }

  private async start(): Promise<StartedStage> {
    if (this.stream.destroyed) throw new WindlassError('ABORTED', 'the operator was closed');
    const chain = (this.chain ??= this.newChain());
    const before = PIPED.get(this.upstream!);
    const model = await (before ? before.model() : this.upstream?.describe?.());
    chain.signal.throwIfAborted();
    this.run = new OperatorRun(chain, chain.outputs);
    this.running = await this.run.start(this.stage, model);
    if (this.downstream instanceof RecordWriter) this.downstream.announce(this.running.model);
    return this.running;
  }

  private newChain(): PipedChain {
    const all: PipedStage[] = [this];
    for (let next; (next = PIPED.get(all[0]!.upstream!));) all.unshift(next);
    for (let next; (next = PIPED.get(all.at(-1)!.downstream!));) all.push(next);
    const chain = new PipedChain(
      all[0]!.upstream,
      all.map(({ stage }) => stage),
      all.at(-1)!.downstream,
      (error) => all.forEach(({ stream }) => stream.destroy(error as Error)),
    );
    for (const each of all) each.chain = chain;
    return chain;
  }

  /** With no writer to reject it, a bad record is an error. */
  private throwingRejects(given: StepResult): StepResult {
    if (this.chain!.writer || given === undefined) return given;
    if (given instanceof Rejected) {
      const { origin, line } = positionOf(given)!;
      throw faultError(origin, line, given.fault);
    }
    if (given instanceof Promise) return given.then((settled) => this.throwingRejects(settled));
    if (isMany(given))
      return many(given.values.map((each) => this.throwingRejects(each as StepResult))) as StepResult;
    return Symbol.iterator in given || Symbol.asyncIterator in given
      ? (this.eachThrowingRejects(given as AsyncIterable<StepResult>) as StepResult)
      : given;
  }

  private async *eachThrowingRejects(given: AsyncIterable<StepResult>): AsyncGenerator<StepResult> {
    for await (const each of given) yield this.throwingRejects(each);
  }
}
