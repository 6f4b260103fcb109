import { CommitGroup, databaseOf } from '../engine/commits/commit-group.js';
import type { DatabaseAliases } from '../engine/commits/same-database.js';
import type { JobRun } from './job-run.js';
import { schedule } from './schedule.js';
import type { JobStep } from './steps.js';

/** Runs every transfer up to its commit, and only then commits them, a database in one transaction. */
export async function commitTogether(
  steps: readonly JobStep[],
  limit: number,
  aliases: DatabaseAliases,
  run: JobRun,
): Promise<void> {
  const group = new CommitGroup(run.attempt, () => true, aliases);
  // The loads of one database keep their order.
  const waitsFor = ({ target }: JobStep, other: JobStep): boolean =>
    target.kind === 'table' && databaseOf(target, aliases) === databaseOf(other.target, aliases);
  const results: Promise<unknown>[] = [];
  await schedule(steps, { limit, waitsFor, signal: run.attempt.signal }, (step) => {
    const member = group.join(step.name, step.target);
    results.push(
      run.run(step, (onProgress) => member.run({ ...step.transfer(member), onProgress, signal: undefined })),
    );
    return member.staged;
  });
  await run.snapshots.release();
  await group.commit().finally(() => Promise.all(results));
}
