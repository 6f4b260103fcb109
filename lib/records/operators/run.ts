import { once } from 'node:events';
import { addAbortSignal, type Duplex, Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { asStream } from 'stream-chain/asStream.js';
import { flushable } from 'stream-chain/defs.js';
import { gen } from 'stream-chain/gen.js';
import { WindlassError } from '../../core/errors.js';
import type { Origin } from '../../core/fault.js';
import type { Model, Row } from '../../core/types.js';
import { withOwnOutputs } from '../../endpoints/own-outputs.js';
import { loadGivenModel } from '../../formats/dmdl/given-model.js';
import { readerAt } from '../open-streams.js';
import { Rejected } from '../rejected.js';
import type { OperatorHost, Outputs } from './outputs.js';
import { positioned } from './positioned.js';
import type { GivenModel, Input, OperatorContext, Output, Sink, Stage, StepResult } from './stage.js';
import { inputAt, outputAt } from './stages.js';

export interface StartedStage {
  readonly model: Model | undefined;
  readonly step: (item: Row | Rejected) => StepResult;
  readonly flush: () => StepResult;
}

/** A function of stream-chain. */
type Link = (item: Row | Rejected) => unknown;

const GIVEN_RECORDS: Origin = { name: 'the further input', unit: 'record' };

/** Streams and generators that have been read. A second reading would find them empty. */
const USED = new WeakSet<object>();

/** One run of some stages, with the inputs and outputs that they open. A transfer and a pipeline both run them so. */
export class OperatorRun implements OperatorContext {
  readonly signal: AbortSignal;
  private readonly inputs: { destroy(): void; readonly warnings?: readonly string[] }[] = [];
  /** The operators of its outputs. */
  private readonly chains: Duplex[] = [];

  constructor(
    private readonly host: OperatorHost,
    private readonly outputs: Outputs,
  ) {
    this.signal = host.signal;
  }

  /** Opens a stage. A rejected record passes it untouched. */
  async start(stage: Stage, given: Model | undefined): Promise<StartedStage> {
    const running = await stage.open(given, this);
    return {
      model: running.model,
      step: (item) => (item instanceof Rejected ? item : running.step(item)),
      flush: () => running.flush?.(),
    };
  }

  /** Opens stages in a row, and gives the model of their records and their links, of which the last finishes the run. */
  async chain(
    stages: readonly Stage[],
    given: Model | undefined,
  ): Promise<{ model: Model | undefined; links: Link[] }> {
    let model = given;
    const links: Link[] = [];
    for (const stage of stages) {
      const started = await this.start(stage, model);
      links.push(flushable(started.step, (): unknown => started.flush()));
      model = started.model;
    }
    links.push(
      flushable(
        (item: Row | Rejected) => item,
        (): unknown => this.finish(),
      ),
    );
    return { model, links };
  }

  warn(message: string): void {
    this.host.warn(message);
  }

  model(given: GivenModel): Promise<Model> {
    return loadGivenModel(given, (message) => this.warn(message));
  }

  async input(given: Input<unknown>): ReturnType<OperatorContext['input']> {
    const found = inputAt(given, this.host.scope);
    const records = found
      ? readerAt(
          withOwnOutputs(found.endpoint, () => this.host.scope.written ?? []),
          {
            ...found.options,
            signal: this.signal,
          },
        )
      : (given as AsyncIterable<Row>);
    // Its error is thrown to whoever reads it.
    if (records instanceof Readable) records.on('error', () => {});
    if (isReader(records)) {
      // A dry run leaves a user's own stream for the real one.
      if (found || !this.host.isDry) this.inputs.push(records);
      return { model: await records.describe(), records: found ? records : this.given(records) };
    }
    return { model: undefined, records: this.given(records) };
  }

  async output(given: Output, model: Model | undefined): Promise<Sink> {
    const { host, outputs } = this;
    const { scope, signal, isDry } = host;
    const found = outputAt(given, scope);
    if (!found) return () => undefined;
    const nested = new OperatorRun(host, outputs);
    const opened = await nested.chain(found.stages, model);
    let first = await outputs.streamOf(found, opened.model);
    if (isDry) await nested.finish();
    else if (found.stages.length > 0) {
      const chain: Duplex = addAbortSignal(signal, asStream(gen(...opened.links)));
      chain.on('error', (error) => host.fail(error)).pipe(first, { end: false });
      this.chains.push(chain);
      first = chain;
    }
    return (record) =>
      first.write(record) ? undefined : once(first, 'drain', { signal }).then(() => undefined);
  }

  /** Comes after the last record, or a dry run. After a failure, the signal releases everything. */
  async finish(): Promise<void> {
    await Promise.all(this.chains.splice(0).map((chain) => finished(chain.end())));
    for (const input of this.inputs.splice(0)) {
      for (const warning of input.warnings ?? []) this.warn(warning);
      input.destroy();
    }
  }

  /** A user's own records, which are closed if the run fails while they are half read. */
  private given(records: AsyncIterable<unknown>): AsyncIterable<Row> {
    const generator = eachPositioned(records);
    if (!Array.isArray(records))
      this.signal.addEventListener('abort', () => void generator.return(undefined).catch(() => {}));
    return generator;
  }
}

function isReader(records: object): records is ReturnType<typeof readerAt> {
  return 'describe' in records && 'destroy' in records;
}

async function* eachPositioned(records: AsyncIterable<unknown>): AsyncGenerator<Row> {
  if (USED.has(records))
    throw new WindlassError(
      'USAGE',
      'a stream or generator can be an input only once; give a location or an array',
    );
  if ('next' in records || records instanceof Readable) USED.add(records);
  let count = 0;
  for await (const record of records) yield positioned(record, GIVEN_RECORDS, ++count);
}
