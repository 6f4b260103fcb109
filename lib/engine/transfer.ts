import { setTimeout } from 'node:timers/promises';
import type { Context } from '../core/contracts/context.js';
import type { OpenSource, Source } from '../core/contracts/source.js';
import type { OpenTarget, Plan, Target } from '../core/contracts/target.js';
import { codeOf, redactedOf, WindlassError } from '../core/errors.js';
import { Attempt } from './attempt.js';
import { type Conversion, converter } from './convert/converter.js';
import { deliver } from './deliver.js';
import { orSampleAgain, WrongGuess } from './guess/guessed-check.js';
import { withGuessedTypes } from './guess/guess.js';
import type { RejectsPolicy } from './rejects.js';
import { isRetried, type RetryOn } from './retry.js';
import { SplitsDiffer, type Splitter } from './splitter.js';

export interface Summary {
  readonly read: number;
  readonly written: number;
  readonly rejected: number;
  readonly seconds: number;
  readonly warnings: readonly string[];
  /** The number of splits, if the source was read in splits. */
  readonly splits?: number;
  /** What became of the further outputs of operators. */
  readonly outputs?: readonly {
    readonly location: string;
    readonly written: number;
    readonly rejected: number;
  }[];
  /** The SQL that a dry run would have run. */
  readonly statements?: readonly string[];
}

/** What became of a transfer. After `failed`, the target is as it was. */
export type Result = Summary &
  ({ readonly outcome: 'committed' } | { readonly outcome: 'failed' | 'unknown'; readonly error: unknown });

/** Makes other rows of a source's, once their types are known. */
export interface Reshaping {
  readonly wantsTypes: boolean;
  /** It uses something up, so that the transfer cannot be repeated. */
  readonly isOneShot: boolean;
  apply(
    source: Source,
    context: Context,
    run: { canGuessAgain: boolean; isDry: boolean },
  ): Promise<ReshapedSource>;
}

export interface ReshapedSource extends Source {
  /** The rows taken so far, if they are not those given. */
  readonly rowsRead?: () => number;
}

export interface Transfer {
  readonly openSource: OpenSource;
  readonly openTarget: OpenTarget;
  readonly reshaping?: Reshaping;
  /** Present if the source is to be read in splits, where it can be. */
  readonly splitter?: (attempt: Attempt) => Splitter | undefined;
  /** Splits that disagree fail the transfer, instead of being read again in one. */
  readonly mustSplit?: boolean;
  readonly conversion: Conversion;
  /** Whether to guess the types of untyped text for a target that wants them. */
  readonly guess: boolean;
  readonly rejects?: RejectsPolicy;
  readonly retryCount?: number;
  readonly retryInterval?: number;
  readonly retryOn?: RetryOn;
  readonly dryRun?: boolean;
  /** The dry run is only a check, for which a sample will do. */
  readonly isQuick?: boolean;
  readonly signal?: AbortSignal;
  /** Called when both ends are open, before the first batch is asked for. */
  readonly onPlan?: (targetColumns: Plan['targetColumns']) => void;
  readonly onProgress?: (rows: number, share: number | undefined) => void;
}

/** What one attempt leaves for the next. */
interface History {
  /** Guess from every row, not from a sample. */
  scanWholeSource: boolean;
  /** Nothing has been consumed or shown that another attempt would miss or repeat. */
  repeatable: boolean;
  maySplit: boolean;
}

/** Runs a transfer to its end and releases both of its ends. It never rejects. */
export async function runTransfer(transfer: Transfer): Promise<Result> {
  const { signal, retryCount = 0, retryInterval = 5 } = transfer;
  const started = performance.now();
  // A dry run finds no wrong guess by failing, so it looks at every row first.
  const history: History = {
    scanWholeSource: transfer.dryRun === true && !transfer.isQuick,
    repeatable: true,
    maySplit: !transfer.dryRun,
  };
  const notes: string[] = [];
  let retries = 0;
  for (;;) {
    const attempt = new Attempt(signal, transfer.rejects);
    const summary = (written: number): Summary => ({
      read: attempt.sourceRows?.() ?? attempt.read,
      written,
      rejected: attempt.rejected,
      seconds: Math.round(performance.now() - started) / 1000,
      warnings: [...notes, ...attempt.warnings],
    });
    try {
      const { written, ...rest } = await runAttempt(transfer, attempt, history);
      return { outcome: 'committed', ...summary(written), ...rest };
    } catch (error) {
      if (error instanceof WrongGuess) {
        history.scanWholeSource = true;
      } else if (error instanceof SplitsDiffer && history.repeatable && !transfer.mustSplit) {
        history.maySplit = false;
        notes.push(`the source was read again in one, as ${error.message}`);
      } else if (isRetried(error, transfer.retryOn) && history.repeatable && retries++ < retryCount) {
        notes.push(`tried again after: ${redactedOf(error)}`);
        // A cancellation ends the wait, and then the next attempt.
        await setTimeout(1000 * retryInterval, undefined, { signal }).catch(() => {});
      } else {
        const unknown = error instanceof WindlassError && error.code === 'COMMIT_UNKNOWN';
        return { outcome: unknown ? 'unknown' : 'failed', ...summary(0), error };
      }
    }
  }
}

async function runAttempt(
  transfer: Transfer,
  attempt: Attempt,
  history: History,
): Promise<Pick<Summary, 'written' | 'statements' | 'splits'>> {
  const { reshaping } = transfer;
  let source: ReshapedSource | undefined;
  let target: Target | undefined;
  let splitter: Splitter | undefined;
  let failure: unknown;
  try {
    attempt.signal.throwIfAborted();
    attempt.scanWholeSource = history.scanWholeSource;
    if (history.maySplit) splitter = transfer.splitter?.(attempt);
    source = await transfer.openSource(attempt);
    history.repeatable = source.rereadable && !reshaping?.isOneShot;
    target = await transfer.openTarget(attempt, source.name);
    history.repeatable &&= target.atomic && (await attempt.hidesRejects());
    const canGuessAgain = !history.scanWholeSource && (history.repeatable || transfer.isQuick === true);
    if (source.sampled && source.rereadable && !canGuessAgain) {
      await source.close();
      attempt.scanWholeSource = true;
      source = await transfer.openSource(attempt);
    }
    if (transfer.guess && (target.wantsTypes || reshaping?.wantsTypes)) {
      source = await withGuessedTypes(source, canGuessAgain ? undefined : transfer.openSource, attempt);
    }
    const splits = (await splitter?.divide(source)) ? splitter : undefined;
    // With splits, the operators here only describe their output.
    const isDry = transfer.dryRun === true || splits !== undefined;
    if (reshaping) source = await reshaping.apply(source, attempt, { canGuessAgain, isDry });
    attempt.sourceRows = source.rowsRead;
    const mayLackColumns = source.sampled && canGuessAgain;
    const plan = await target.plan(source).catch((error: unknown) => {
      throw mayLackColumns && codeOf(error) === 'COLUMN_MISMATCH' ? new WrongGuess('') : error;
    });
    if (transfer.dryRun)
      return { written: 0, statements: [...(source.statements ?? []), ...plan.statements] };
    await attempt.openRejects();
    transfer.onPlan?.(plan.targetColumns);
    const written = await (splits
      ? splits.move(plan, canGuessAgain, (share) => transfer.onProgress?.(attempt.read, share))
      : move(source, plan, canGuessAgain, transfer, attempt));
    await source.checkUnchanged?.();
    // No row may be committed as rejected before it is safely kept.
    await attempt.publishRejects();
    await splits?.beforeCommit();
    attempt.signal.throwIfAborted();
    attempt.detach();
    await plan.commit();
    return { written, ...(splits && { splits: splits.count }) };
  } catch (error) {
    throw (failure = attempt.causeOf(error));
  } finally {
    await Promise.all([attempt.close(), source?.close(), target?.close(), splitter?.close(failure)]);
  }
}

function move(
  source: Source,
  plan: Plan,
  canGuessAgain: boolean,
  { conversion, onProgress }: Transfer,
  attempt: Attempt,
): Promise<number> {
  const convert = converter(source, plan.targetColumns, conversion, attempt, canGuessAgain);
  const batches = attempt.screened(source.batches, canGuessAgain ? orSampleAgain(convert) : convert, () =>
    onProgress?.(attempt.read, source.progress?.(attempt.read)),
  );
  return deliver(batches, (fitted) => plan.write(fitted), attempt);
}
