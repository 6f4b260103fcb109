import { setMaxListeners } from 'node:events';
import { Attempt } from '../engine/attempt.js';
import type { Result, Transfer } from '../engine/transfer.js';
import type { Log } from './log/log.js';
import { codeOf, redactedOf } from '../core/errors.js';
import { withoutExamples } from '../core/redaction.js';
import type { RunOptions } from './job.js';
import { Snapshots } from './snapshots.js';
import type { JobStep } from './steps.js';

/** One try at a job's transfers. The first that fails cancels the others. */
export class JobRun {
  readonly attempt: Attempt;
  readonly results = new Map<JobStep, Result>();
  readonly snapshots: Snapshots;
  private readonly log: Log | undefined;
  private readonly onProgress: RunOptions['onProgress'];

  constructor({ signal, log, onProgress }: RunOptions) {
    this.attempt = new Attempt(signal);
    // Every transfer listens until it commits.
    setMaxListeners(0, this.attempt.signal);
    this.snapshots = new Snapshots(this.attempt);
    this.log = log;
    this.onProgress = onProgress;
  }

  async run(step: JobStep, start: (onProgress: Transfer['onProgress']) => Promise<Result>): Promise<Result> {
    const { name, source, target } = step;
    this.log?.info(
      { transfer: name },
      `from ${source.label || 'standard input'} to ${target.label || 'standard output'}`,
    );
    return this.record(step, await start((rows, share) => this.onProgress?.(name, rows, share)));
  }

  record(step: JobStep, result: Result): Result {
    const { read, written, rejected, seconds, warnings, statements, outputs = [] } = result;
    const transfer = { transfer: step.name };
    this.results.set(step, result);
    for (const warning of warnings) this.log?.warn(transfer, withoutExamples(warning));
    if (result.outcome === 'committed') {
      const done = statements
        ? 'checked'
        : `committed: ${read} read, ${written} written, ${rejected} rejected, in ${seconds} s`;
      this.log?.info({ ...transfer, read, written, rejected, seconds }, done);
      for (const { location, ...counts } of outputs)
        this.log?.info(
          { ...transfer, ...counts },
          `also ${location}: ${counts.written} written, ${counts.rejected} rejected`,
        );
    } else if (codeOf(result.error) === 'ABORTED') {
      this.log?.warn(transfer, 'cancelled, with its target unchanged');
    } else {
      this.log?.error({ ...transfer, code: codeOf(result.error) }, redactedOf(result.error));
    }
    if (result.outcome !== 'committed') this.attempt.fail(result.error);
    return result;
  }
}
