import { ServerError } from '../core/contracts/server-error.js';
import { codeOf } from '../core/errors.js';
import type { TableName } from '../core/names.js';
import type { Endpoint } from '../endpoints/endpoint.js';
import { isOneShot, isSame } from '../endpoints/identity.js';
import { VOID } from '../endpoints/void.js';
import type { GroupOptions } from '../engine/group/group.js';
import { runTransfer } from '../engine/group/run-group.js';
import { schedule } from '../engine/schedule.js';
import { sourcesOf, targetsOf, type Transfer } from '../engine/spec.js';
import type { Result } from '../engine/summary.js';
import { feeds } from './dependencies.js';
import type { JobRun } from './job-run.js';
import type { Job, RunOptions } from './job.js';

/**
 * Opens and matches both ends of every transfer, and changes nothing. A failure is recorded in the run, and in a
 * dry run so is each success.
 */
export async function checkSteps(
  steps: readonly Transfer[],
  job: Job,
  run: JobRun,
  { dryRun, log }: RunOptions,
): Promise<void> {
  const { signal } = run.context;
  /** The steps whose targets will exist only once they have run. */
  const creators = new Set<Transfer>();

  async function check(step: Transfer): Promise<void> {
    if (sourcesOf(step).some(isOneShot) && !dryRun) return;
    const earlier = job.commit === 'each' ? steps.slice(0, steps.indexOf(step)) : [];
    // A target or a source that an earlier step has yet to make cannot be opened, so only the other end is checked.
    const isTargetMade = earlier.some((other) => creators.has(other) && isSame(other.target, step.target));
    const checked = isTargetMade ? withoutTarget(step) : step;
    const options: GroupOptions = {
      dryRun: dryRun ? 'plan' : 'check',
      signal,
      onPlan({ table }) {
        if (table === 'created') creators.add(step);
      },
    };
    let result = await runTransfer(checked, options);
    const maker = (result.outcome === 'committed' ? [] : earlier).find((other) =>
      targetsOf(other).some(
        (target) =>
          (creators.has(other) || target !== other.target) && isCreatedEarlier(target, step, result),
      ),
    );
    if (maker) {
      log?.info({ transfer: step.name }, `its source is not checked yet, as ${maker.name} makes it`);
      result = await runTransfer(withoutSource(checked), options);
    }
    // With no source, a table that is to be created has no columns.
    const isUnplanned = maker !== undefined && 'error' in result && codeOf(result.error) === 'EMPTY_SOURCE';
    if (isUnplanned || step.target.kind !== 'table') creators.add(step);
    if (result.outcome === 'committed' ? dryRun && !maker : !isUnplanned) run.record(step, result);
    else for (const statement of result.statements ?? []) log?.debug({ transfer: step.name }, statement);
  }

  await schedule(steps, { limit: job.maxProcesses, waitsFor, signal }, check);
}

function withoutTarget(step: Transfer): Transfer {
  return { ...step, target: VOID, spec: { ...step.spec, target: { options: {} }, incremental: undefined } };
}

/** The column changes stay, as they name the incremental column in the target. */
function withoutSource(step: Transfer): Transfer {
  return {
    ...step,
    source: VOID,
    transform: undefined,
    spec: { ...step.spec, source: { options: {}, changes: step.spec.source.changes } },
  };
}

function waitsFor(step: Transfer, other: Transfer): boolean {
  return targetsOf(other).some((target) => feeds(target, step) || isSame(target, step.target));
}

/** Whether a check failed for the lack of what an earlier transfer writes. */
function isCreatedEarlier(target: Endpoint, step: Transfer, result: Result): boolean {
  if (result.outcome === 'committed' || !feeds(target, step)) return false;
  // An old file may be of any shape, as it is replaced.
  if (target.kind !== 'table') return true;
  const { error } = result;
  if (codeOf(error) === 'NOT_FOUND') return sourcesOf(step).some((source) => isSame(target, source));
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
