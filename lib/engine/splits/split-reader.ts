import { isDeepStrictEqual } from 'node:util';
import { ChangedError, type ListedFile } from '../../core/contracts/file-store.js';
import { portableColumns, type Source } from '../../core/contracts/source.js';
import type { Division, Split } from '../../core/contracts/split.js';
import type { Plan } from '../../core/contracts/target.js';
import { WindlassError } from '../../core/errors.js';
import { advice, optionStyle } from '../../core/options/advice.js';
import { peek } from '../../core/peek.js';
import type { Attempt } from '../attempt/attempt.js';
import { validator } from '../convert/converter.js';
import { deliver } from '../deliver.js';
import { goodRows } from '../source.js';
import { sourcesOf, type SourceSpec, type Transfer } from '../spec.js';
import { plainResourceOf, whyUnsplittable } from './check-splits.js';
import { PartReader } from './part-reader.js';
import type { Part } from './part.js';
import type { Runner } from './runner.js';
import { SparkRunner } from './spark/runner.js';
import type { TaskSpec } from './task.js';
import { ThreadRunner } from './threads/runner.js';

interface Divided extends Pick<Division, 'common'> {
  readonly source: Source;
  readonly splits: AsyncIterable<Split>;
  readonly listed: readonly ListedFile[] | undefined;
}

/**
 * Divides a source, has a runner make a part of each split, and writes the parts through the one target. It serves one
 * attempt. Calls come in the order of the methods, and `close` comes whatever happened.
 */
export class SplitReader {
  count = 0;
  private readonly runner: Runner;
  private iterator: AsyncGenerator<Split> | undefined;
  private divided!: Divided;
  /** The source's size in splits, as far as it can be told before it is all divided. */
  private estimatedCount = 1;

  private constructor(
    private readonly transfer: Transfer,
    private readonly attempt: Attempt,
  ) {
    this.runner = new (transfer.spec.splits!.engine === 'spark' ? SparkRunner : ThreadRunner)(
      transfer,
      attempt,
    );
  }

  /** If tasks cannot read the transfer's source, it warns and gives nothing. */
  static start(transfer: Transfer, attempt: Attempt): SplitReader | undefined {
    const reason = whyUnsplittable(transfer);
    if (reason === undefined) return new SplitReader(transfer, attempt);
    attempt.warn(`the source was read without splits, as ${reason}`);
    return undefined;
  }

  /** Takes the source with its types, before any operator. False means that it is to be read as usual. */
  async divide(source: Source): Promise<boolean> {
    const { runner, attempt } = this;
    if (!source.divide) {
      if (source.columns.length > 0 && runner.requiresSplits)
        throw new WindlassError(
          'USAGE',
          `${source.origin.name} cannot be split, so it cannot be read on Spark`,
        );
      if (source.columns.length > 0)
        attempt.warn(`${source.origin.name} was read without splits, as it cannot be divided`);
      return false;
    }
    if (runner.declines) return false;
    const listed = await source.files?.();
    await runner.prepare(listed);
    const {
      common,
      splits: all,
      whole,
    } = await source.divide((total) => {
      const size = runner.sizeOf(total);
      this.estimatedCount = Math.ceil(total / size);
      return size;
    });
    let splits = await this.firstOf(all);
    if (runner.declines) return false;
    if (whole && (this.transfer.spec.splits!.snapshot ?? true) && this.count > 1) {
      attempt.warn(
        `${source.origin.name} was read as one split, as its connections cannot share a snapshot; if nothing writes to it meanwhile, ${advice('transfer', 'snapshot', false)}`,
      );
      await this.iterator!.return(undefined);
      splits = await this.firstOf([whole]);
    }
    if (this.count < 2 && runner.skipsLoneSplit) return false;
    this.divided = { source, common, splits, listed };
    return true;
  }

  /** Writes the rows of every split, in order, and returns the target's count of them. */
  async write(plan: Plan, spec: SourceSpec, onShare: (share: number) => void): Promise<number> {
    const { attempt, divided } = this;
    const { tally, cancellation } = attempt;
    const reader = new PartReader(attempt, divided.source.origin);
    tally.sourceRows = () => reader.sourceRows;
    // The tasks count the sample's rows again.
    tally.resetCounts();
    const onPart = (): void => onShare(reader.parts / Math.max(this.count, this.estimatedCount));
    // The first part may take hours, for which a server would not keep an idle load or upload open.
    const parts = await peek(this.parts(this.taskSpec(plan, spec), onPart), () => false);
    const { pieces } = plan;
    if (pieces) {
      const adopt = this.runner.makesFiles ? pieces.adopt : undefined;
      return deliver(reader.pieces(parts), adopt ?? ((own) => pieces.write(own)), cancellation);
    }
    const validate = validator(plan.targetColumns.filter((column) => column !== undefined));
    return deliver(
      goodRows(reader.batches(parts), validate, attempt),
      (batches) => plan.write(batches),
      cancellation,
    );
  }

  beforeCommit(): Promise<void> {
    return this.runner.beforeCommit();
  }

  /** `failure` is undefined after a commit. It never fails. */
  close(failure: unknown): Promise<void> {
    // It may wait behind a task's request for the next split.
    this.iterator?.return(undefined).catch(() => {});
    return this.runner.close(failure);
  }

  private taskSpec(plan: Plan, source: SourceSpec): TaskSpec {
    const { transfer, divided, attempt } = this;
    const { scope } = transfer;
    const resources = new Map(sourcesOf(transfer).flatMap((endpoint) => plainResourceOf(endpoint, scope)));
    return {
      location: transfer.source.location!,
      scope: { resources, arguments: scope.arguments },
      source,
      maxRejects: transfer.rejects?.limit,
      common: divided.common,
      columns: portableColumns(divided.source.columns),
      targetColumns: plan.targetColumns.map((column) => column && portableColumns([column])[0]),
      encoderSpec: plan.pieces?.encoderSpec,
      optionStyle: optionStyle(),
      canGuessAgain: attempt.guess.canGuessAgain,
    };
  }

  /** The same splits, once it is known whether there are several. */
  private firstOf(splits: Division['splits']): Promise<AsyncIterable<Split>> {
    this.count = 0;
    return peek((this.iterator = this.counted(splits)), () => this.count < 2);
  }

  private async *counted(splits: Division['splits']): AsyncGenerator<Split> {
    for await (const split of splits) {
      this.count++;
      yield split;
    }
  }

  private async *parts(spec: TaskSpec, onPart: () => void): AsyncGenerator<Part> {
    const { source, splits, listed } = this.divided;
    for await (const part of this.runner.run(spec, splits)) {
      if (part.outcome.failure) await this.refuseChanged();
      yield part;
      onPart();
    }
    if (listed) await this.refuseChanged();
    // The target may be waiting for the source's locks.
    await source.close();
  }

  /** Each task opens its files again, so they may have changed in between. */
  private async refuseChanged(): Promise<void> {
    const { source, listed = [] } = this.divided;
    const now = new Map((await source.files?.())?.map((file) => [file.path, file]));
    const changed = listed.find((file) => !isDeepStrictEqual(file, now.get(file.path)));
    if (changed) throw new ChangedError(changed.path);
  }
}
