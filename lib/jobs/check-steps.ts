import { ServerError } from '../core/contracts/server-error.js';
import type { TableName } from '../core/names.js';
import { type Result, runTransfer } from '../engine/transfer.js';
import { isOneShot, isSame } from '../endpoints/identity.js';
import type { Endpoint } from '../endpoints/endpoint.js';
import { voidEndpoint } from '../endpoints/void.js';
import { codeOf } from '../core/errors.js';
import type { Job, RunOptions } from './job.js';
import type { JobRun } from './job-run.js';
import { schedule } from './schedule.js';
import { feeds, type JobStep, targetsOf } from './steps.js';

/**
 * Opens and matches both ends of every transfer, and changes nothing. A failure is recorded in the run, and in a
 * dry run so is each success.
 */
export async function checkSteps(
  steps: readonly JobStep[],
  job: Job,
  run: JobRun,
  { dryRun, log }: RunOptions,
): Promise<void> {
  const { signal } = run.attempt;
  const creators = new Set<JobStep>();
  const earlierThan = (step: JobStep): JobStep[] =>
    job.commit === 'each' ? steps.slice(0, steps.indexOf(step)) : [];

  async function check(step: JobStep): Promise<void> {
    if ([step.source, ...step.inputs].some(isOneShot) && !dryRun) return;
    const earlier = earlierThan(step);
    const transfer = step.transfer();
    const isTargetMade = earlier.some((other) => creators.has(other) && isSame(other.target, step.target));
    const checking = {
      ...transfer,
      ...(isTargetMade && { openTarget: voidEndpoint.target({}) }),
      dryRun: true,
      isQuick: !dryRun,
      signal,
    };
    // A guess shows only in the SQL that a dry run prints, and to operators.
    let result = await runTransfer({
      ...checking,
      guess: transfer.guess && (dryRun === true || transfer.reshaping?.wantsTypes === true),
    });
    const maker = earlier.find((other) =>
      targetsOf(other).some(
        (target) =>
          (creators.has(other) || target !== other.target) && isCreatedEarlier(target, step, result),
      ),
    );
    if (maker) {
      log?.info({ transfer: step.name }, `its source is not checked yet, as ${maker.name} makes it`);
      result = await runTransfer({ ...checking, openSource: voidEndpoint.source({}), reshaping: undefined });
    }
    // With no source, a table that is to be created has no columns.
    const isUnplanned = maker !== undefined && 'error' in result && codeOf(result.error) === 'EMPTY_SOURCE';
    if (
      isUnplanned ||
      step.target.kind !== 'table' ||
      result.statements?.some((sql) => sql.startsWith('CREATE TABLE'))
    )
      creators.add(step);
    if (result.outcome === 'committed' ? dryRun && !maker : !isUnplanned) run.record(step, result);
    else for (const statement of result.statements ?? []) log?.debug({ transfer: step.name }, statement);
  }

  await schedule(steps, { limit: job.maxProcesses, waitsFor, signal }, check);
}

function waitsFor(step: JobStep, other: JobStep): boolean {
  return targetsOf(other).some((target) => feeds(target, step) || isSame(target, step.target));
}

/** Whether a check failed for the lack of what an earlier transfer writes. */
function isCreatedEarlier(target: Endpoint, step: JobStep, result: Result): boolean {
  if (result.outcome === 'committed' || !feeds(target, step)) return false;
  // An old file may be of any shape, as it is replaced.
  if (target.kind !== 'table') return true;
  const { error } = result;
  if (codeOf(error) === 'NOT_FOUND')
    return [step.source, ...step.inputs].some((endpoint) => isSame(target, endpoint));
  const missing = error instanceof ServerError ? error.missingTable : undefined;
  const { table = { name: target.impliedName ?? '' } } = target;
  return missing !== undefined && mayBeSameTable(missing, table);
}

/** A name without a schema may be in any. */
function mayBeSameTable(a: TableName, b: TableName): boolean {
  return (['name', 'schema'] as const).every(
    (part) =>
      a[part] === undefined || b[part] === undefined || a[part].toLowerCase() === b[part].toLowerCase(),
  );
}
