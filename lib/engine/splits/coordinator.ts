import { isDeepStrictEqual } from 'node:util';
import { ChangedError, type ListedFile } from '../../core/contracts/file-store.js';
import { portableColumns, type Source } from '../../core/contracts/source.js';
import type { Division, Split } from '../../core/contracts/split.js';
import type { Plan } from '../../core/contracts/target.js';
import type { Attempt } from '../attempt.js';
import { validator } from '../convert/converter.js';
import { deliver } from '../deliver.js';
import type { Splitter } from '../splitter.js';
import { WindlassError } from '../../core/errors.js';
import { peek } from '../../core/peek.js';
import type { Brief, Outline } from './brief.js';
import type { Part } from './part.js';
import { Replay } from './replay.js';
import type { Runner } from './runner.js';

interface Divided extends Pick<Division, 'common'> {
  readonly source: Source;
  readonly splits: AsyncIterable<Split>;
  readonly listed: readonly ListedFile[] | undefined;
}

/** Divides a source, has a runner make a part of each split, and writes the parts through the one target. */
export class Coordinator implements Splitter {
  count = 0;
  private readonly outline: Outline;
  private readonly runner: Runner;
  private readonly attempt: Attempt;
  private readonly needsOneMoment: boolean;
  private iterator: AsyncGenerator<Split> | undefined;
  private divided!: Divided;
  /** The source's size in splits, as far as it can be told before it is all divided. */
  private likely = 1;

  constructor(outline: Outline, runner: Runner, attempt: Attempt, needsOneMoment: boolean) {
    this.needsOneMoment = needsOneMoment;
    this.outline = outline;
    this.runner = runner;
    this.attempt = attempt;
  }

  async divide(source: Source): Promise<boolean> {
    const { runner, attempt } = this;
    if (!source.divide) {
      if (source.columns.length > 0 && runner.insists)
        throw new WindlassError(
          'USAGE',
          `${source.origin.name} cannot be split, so it cannot be read on Spark`,
        );
      if (source.columns.length > 0)
        attempt.warn(`${source.origin.name} cannot be split, and was read in one`);
      return false;
    }
    const listed = await source.files?.();
    await runner.prepare(listed);
    const {
      common,
      splits: all,
      whole,
    } = await source.divide((total) => {
      const size = runner.sizeOf(total);
      this.likely = Math.ceil(total / size);
      return size;
    });
    let splits = await this.firstOf(all);
    if (whole && this.needsOneMoment && this.count > 1) {
      attempt.warn(
        `${source.origin.name} was read as one split, as its connections cannot share a snapshot; if nothing writes to it meanwhile, pass --no-snapshot`,
      );
      await this.iterator!.return(undefined);
      splits = await this.firstOf([whole]);
    }
    if (this.count < 2 && runner.skipsLoneSplit) return false;
    this.divided = { source, common, splits, listed };
    return true;
  }

  async move(plan: Plan, canGuessAgain: boolean, onShare: (share: number) => void): Promise<number> {
    const { attempt, divided } = this;
    const { source, listed } = divided;
    const targetColumns = plan.targetColumns.map(
      (targetColumn) => targetColumn && portableColumns([targetColumn])[0],
    );
    const brief: Brief = {
      ...this.outline,
      common: divided.common,
      columns: portableColumns(source.columns),
      targetColumns,
      recipe: plan.pieces?.recipe,
      canGuessAgain,
    };
    const replay = new Replay(attempt, listed ? undefined : source.origin);
    attempt.sourceRows = () => replay.sourceRows;
    // The tasks count the sample's rows again.
    attempt.forgetCounts();
    const coming = this.parts(brief, () => onShare(replay.parts / Math.max(this.count, this.likely)));
    // The first part may take hours, for which a server would not keep an idle load or upload open.
    const parts = await peek(coming, () => false);
    if (plan.pieces?.adopt && this.runner.makesFiles)
      return deliver(replay.pieces(parts), plan.pieces.adopt, attempt);
    if (plan.pieces) return deliver(replay.pieces(parts), (pieces) => plan.pieces!.write(pieces), attempt);
    const validate = validator(plan.targetColumns.filter((targetColumn) => targetColumn !== undefined));
    return deliver(
      attempt.screened(replay.batches(parts), validate),
      (batches) => plan.write(batches),
      attempt,
    );
  }

  beforeCommit(): Promise<void> {
    return this.runner.beforeCommit();
  }

  close(failure: unknown): Promise<void> {
    // It may wait behind a task's request for the next split.
    this.iterator?.return(undefined).catch(() => {});
    return this.runner.close(failure);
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

  private async *parts(brief: Brief, onPart: () => void): AsyncGenerator<Part> {
    const { source, splits, listed } = this.divided;
    for await (const part of this.runner.run(brief, splits)) {
      if (part.outcome.failure) await this.refuseChanged();
      yield part;
      onPart();
    }
    if (listed) await this.refuseChanged();
    // The target may be waiting for the source's locks.
    await source.close();
  }

  /** Each task opens its files anew. */
  private async refuseChanged(): Promise<void> {
    const { source, listed = [] } = this.divided;
    const now = new Map((await source.files?.())?.map((file) => [file.path, file]));
    const changed = listed.find((file) => !isDeepStrictEqual(file, now.get(file.path)));
    if (changed) throw new ChangedError(changed.path);
  }
}
