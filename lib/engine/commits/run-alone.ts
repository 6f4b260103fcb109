import { setTimeout } from 'node:timers/promises';
import { Attempt } from '../attempt.js';
import { isRetried } from '../retry.js';
import { type Result, runTransfer, type Transfer } from '../transfer.js';
import { isOneShot } from '../../endpoints/identity.js';
import type { Endpoint } from '../../endpoints/endpoint.js';
import { redactedOf } from '../../core/errors.js';
import { CommitGroup } from './commit-group.js';
import type { Member } from './member.js';
import { findAliases } from './same-database.js';

/** A transfer whose places are found. Nothing has been opened. */
export interface Planned {
  readonly source: Endpoint;
  readonly target: Endpoint;
  /** What its operators read and write besides. */
  readonly inputs: readonly Endpoint[];
  readonly outputs: readonly Endpoint[];
  /** Without a member, one that has outputs can only be a dry run. */
  transfer(member?: Member): Transfer;
}

/** Runs a transfer that commits with nothing but its own outputs. It never rejects. */
export async function runAlone(planned: Planned, extras: Partial<Transfer>): Promise<Result> {
  const { target, outputs } = planned;
  const transfer = { ...planned.transfer(), ...extras };
  if (outputs.length === 0 || transfer.dryRun) return runTransfer(transfer);
  const { signal, retryCount = 0, retryInterval = 5 } = transfer;
  const retries: string[] = [];
  for (;;) {
    const attempt = new Attempt(signal);
    const aliases = await findAliases([target, ...outputs], attempt).catch(
      (error: unknown) => void attempt.causeOf(error),
    );
    const group = CommitGroup.of([target, ...outputs], attempt, aliases);
    const member = group.join(target.label || 'standard output', target);
    const result = await runLeading(group, member, {
      ...planned.transfer(member),
      ...extras,
      signal: undefined,
    });
    if (
      result.outcome !== 'failed' ||
      !isRetried(result.error, transfer.retryOn) ||
      !isRepeatable(planned) ||
      retries.length >= retryCount
    )
      return { ...result, warnings: [...retries, ...result.warnings] };
    retries.push(`tried again after: ${redactedOf(result.error)}`);
    await setTimeout(1000 * retryInterval, undefined, { signal }).catch(() => {});
  }
}

/** Runs the one member of a group that is no output. */
export async function runLeading(group: CommitGroup, member: Member, transfer: Transfer): Promise<Result> {
  const [result, error] = await Promise.all([
    member.run(transfer),
    group.commit().catch((cause: unknown) => cause),
  ]);
  // A shared transaction fails the group, of which its members know only that they were cancelled.
  return result.outcome === 'committed' ? result : { ...result, error };
}

export function isRepeatable(planned: Planned): boolean {
  const { source, target, inputs, outputs } = planned;
  return (
    ![source, target, ...inputs, ...outputs].some(isOneShot) &&
    planned.transfer().reshaping?.isOneShot !== true
  );
}
