import { setTimeout } from 'node:timers/promises';
import { isRepeatable, runAlone } from '../engine/commits/run-alone.js';
import { findAliases } from '../engine/commits/same-database.js';
import { isRetried } from '../engine/retry.js';
import { isSame } from '../endpoints/identity.js';
import type { Endpoint } from '../endpoints/endpoint.js';
import { codeOf, redactedOf } from '../core/errors.js';
import { checkSteps } from './check-steps.js';
import { commitTogether } from './commit-together.js';
import type { Job, JobResult, RunOptions } from './job.js';
import { JobRun } from './job-run.js';
import { schedule } from './schedule.js';
import { refuseWritingRead } from './snapshots.js';
import { feeds, type JobStep, stepsOf, targetsOf } from './steps.js';

/** Checks a job, runs it, and logs its course and its end. It never rejects. */
export async function executeJob(job: Job, options: RunOptions): Promise<JobResult> {
  const { log, signal } = options;
  const started = performance.now();
  for (let retries = 0; ; retries++) {
    const run = new JobRun(options);
    let steps: JobStep[] = [];
    let failure: { error: unknown } | undefined;
    try {
      steps = await stepsOf(job, job.snapshot ? run.snapshots.joining : undefined);
      await runSteps(steps, job, run, options);
    } catch (error) {
      failure = { error: run.attempt.causeOf(error) };
    }
    await run.attempt.close();
    await run.snapshots.release();
    const { warnings } = run.attempt;
    for (const warning of warnings) log?.warn({}, warning);

    const results = new Map([...run.results].map(([{ name }, result]) => [name, result]));
    const unknown = [...results.values()].find((result) => result.outcome === 'unknown');
    const error =
      unknown && 'error' in unknown && codeOf(failure?.error) !== 'COMMIT_UNKNOWN'
        ? unknown.error
        : failure?.error;
    // Transfers that commit one by one are tried again one by one.
    const {
      retryCount = 0,
      retryInterval = 5,
      retryOn,
    } = steps.find((step) => run.results.get(step)?.outcome === 'failed')?.options ?? {};
    if (
      isRetried(error, retryOn) &&
      job.commit === 'together' &&
      steps.every(isRepeatable) &&
      retries < retryCount
    ) {
      log?.warn({}, `trying the job again in ${retryInterval} s`);
      await setTimeout(1000 * retryInterval, undefined, { signal }).catch(() => {});
      continue;
    }

    const seconds = Math.round(performance.now() - started) / 1000;
    const transfers = job.transfers.map(({ name }) => ({
      name,
      ...(results.get(name) ?? { outcome: 'skipped' as const }),
    }));
    const summary = { seconds, transfers, ...(warnings.length > 0 && { warnings }) };
    if (!failure) {
      log?.info(
        { seconds },
        options.dryRun ? 'dry run: nothing was changed' : `the job is done, in ${seconds} s`,
      );
      return { outcome: 'committed', ...summary };
    }
    log?.error({ seconds, code: codeOf(error) }, `the job failed: ${redactedOf(error)}`);
    return { outcome: codeOf(error) === 'COMMIT_UNKNOWN' ? 'unknown' : 'failed', error, ...summary };
  }
}

async function runSteps(
  steps: readonly JobStep[],
  job: Job,
  run: JobRun,
  options: RunOptions,
): Promise<void> {
  const { signal } = run.attempt;
  if (job.snapshot && job.commit === 'each') refuseWritingRead(steps);
  const together = job.commit === 'together' ? steps : [];
  const aliases = await findAliases(together.flatMap(targetsOf), run.attempt);
  await checkSteps(steps, job, run, options);
  signal.throwIfAborted();
  if (options.dryRun) return;
  if (job.snapshot) await run.snapshots.take(steps);
  if (job.commit === 'together') {
    await commitTogether(steps, job.maxProcesses, aliases, run);
    return;
  }
  await schedule(steps, { limit: job.maxProcesses, waitsFor, signal }, (step) =>
    run.run(step, (onProgress) => runAlone(step, { signal, onProgress })),
  );
  // A cancellation that came after the last commit has changed nothing.
  if (steps.some((step) => run.results.get(step)?.outcome !== 'committed')) signal.throwIfAborted();
}

/** Two transfers keep their order if one writes what the other uses. */
function waitsFor(step: JobStep, other: JobStep): boolean {
  return (
    targetsOf(step).some((target) => blocks(target, other)) ||
    targetsOf(other).some((target) => blocks(target, step))
  );
}

function blocks(target: Endpoint, other: JobStep): boolean {
  if (target.kind === 'table' && target.locksWholeDatabase) {
    return [other.source, ...other.inputs, ...targetsOf(other)].some(
      (endpoint) => endpoint.kind === 'table' && endpoint.database === target.database,
    );
  }
  return (
    feeds(target, other) ||
    targetsOf(other).some((own) => isSame(target, own) || (target.identity === '-' && own.identity === '-'))
  );
}
