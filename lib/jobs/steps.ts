import type { Planned } from '../engine/commits/run-alone.js';
import { tableNameOf } from '../endpoints/files/file-source.js';
import { mayDelete } from '../endpoints/files/sets/may-delete.js';
import { targetOptionsOf } from '../endpoints/open.js';
import { resolveSource } from '../endpoints/given-source.js';
import { isOneShot, isSame, mayShareFiles } from '../endpoints/identity.js';
import { withOwnOutputs } from '../endpoints/own-outputs.js';
import type { Endpoint } from '../endpoints/endpoint.js';
import { resolveLocation } from '../endpoints/resolve-location.js';
import { inPart, WindlassError } from '../core/errors.js';
import { planTransfer } from '../engine/plan/plan-transfer.js';
import type { Job, JobTransfer } from './job.js';

/** A transfer of a job, with its places found. */
export interface JobStep extends Planned, Pick<JobTransfer, 'name' | 'options'> {
  readonly rejects: Endpoint | undefined;
}

const TABLE_DEFAULTS = { mode: 'truncate' } as const;

/** Refuses whatever is wrong with a job before anything is opened. */
export async function stepsOf(
  { transfers, scope, commit, maxProcesses }: Job,
  asSource = (endpoint: Endpoint): Endpoint => endpoint,
): Promise<JobStep[]> {
  const asTarget = (endpoint: Endpoint): Endpoint =>
    endpoint.kind === 'table'
      ? { ...endpoint, defaults: TABLE_DEFAULTS, isShared: commit === 'together' }
      : endpoint;
  const steps: JobStep[] = [];
  for (const [at, { name, options, ...ends }] of transfers.entries()) {
    try {
      const source = withOwnOutputs(asSource(resolveSource(ends.source, scope)), () => [
        ...steps.flatMap((step) => rejectsOf(step) ?? []),
        ...steps.slice(at + 1).flatMap((later) => [targetOf(later), ...later.outputs]),
      ]);
      const target = namedAfter(source, resolveLocation(ends.target, scope), options);
      const isMeantEmpty = source.kind === 'custom' && source.isEmpty && target.kind !== 'custom';
      const to = isMeantEmpty ? { ...target, out: { allowEmpty: true, ...target.out } } : target;
      const planned = await planTransfer(source, to, options, { ...scope, asTarget });
      const rejects = options.rejects === undefined ? undefined : resolveLocation(options.rejects, scope);
      const step = { ...planned, name, options, rejects };
      refuseSharedRejects(step, steps);
      refuseOverwriting(step, steps, commit);
      refuseSharedOutputs(step, steps, commit);
      refuseDeleting(step, steps, { commit, maxProcesses });
      steps.push(step);
    } catch (error) {
      throw inPart(`transfer ${name}`, error);
    }
  }
  return steps;
}

/** Every place that a step writes. */
export function targetsOf({ target, outputs }: JobStep): Endpoint[] {
  return [target, ...outputs];
}

/** Whether what is written to `target` may show in `source`. A query may read any table of its database. */
export function feeds(target: Endpoint, { source, inputs, options }: JobStep): boolean {
  const hasQuery = (options.in?.query ?? options.query) !== undefined;
  return [source, ...inputs].some((endpoint) =>
    target.kind === 'table' && endpoint.kind === 'table' && (endpoint === source ? hasQuery : !endpoint.table)
      ? target.database === endpoint.database
      : isSame(target, endpoint) || mayShareFiles(target, endpoint),
  );
}

/** A table without a name will take its source's, unless a model gives one. */
function namedAfter(source: Endpoint, target: Endpoint, options: JobTransfer['options']): Endpoint {
  if (target.kind !== 'table' || target.table || options.model) return target;
  const name =
    source.kind === 'file' ? tableNameOf(source.path) : source.kind === 'table' && source.table?.name;
  return name
    ? { ...target, impliedName: name, identity: `${target.identity}.${name.toLowerCase()}` }
    : target;
}

function refuseSharedRejects(step: JobStep, earlier: readonly JobStep[]): void {
  const other = earlier.find((each) => replacesFileOf(step, each) || replacesFileOf(each, step));
  if (other)
    throw new WindlassError(
      'USAGE',
      `it shares a file with ${other.name}, and rejects need a file of their own`,
    );
}

function replacesFileOf({ rejects }: JobStep, other: JobStep): boolean {
  if (rejects === undefined) return false;
  const endpoints = [other.source, ...other.inputs, ...targetsOf(other), other.rejects].filter(
    (endpoint) => endpoint !== undefined,
  );
  return endpoints.some((endpoint) => isSame(endpoint, rejects)) && !isOneShot(rejects);
}

/** Delete patterns are for old files, and not for what another transfer of the job writes. */
function refuseDeleting(
  step: JobStep,
  earlier: readonly JobStep[],
  { commit, maxProcesses }: Pick<Job, 'commit' | 'maxProcesses'>,
): void {
  const refusal = (deleter: JobStep, writer: JobStep): WindlassError =>
    new WindlassError(
      'USAGE',
      `the deletePatterns of ${deleter.name} could delete what ${writer.name} writes; narrow them, or use another folder`,
    );
  for (const [at, other] of earlier.entries()) {
    if (!hasDeletePatterns(step) && !hasDeletePatterns(other)) continue;
    const isRead = (): boolean =>
      commit === 'each' && [...earlier.slice(at + 1), step].some((each) => feeds(other.target, each));
    const isInTurn = commit === 'each' && (maxProcesses === 1 || feeds(other.target, step));
    if (deletes(step, rejectsOf(other)) || (deletes(step, targetOf(other)) && !isRead()))
      throw refusal(step, other);
    if (!isInTurn && (deletes(other, rejectsOf(step)) || deletes(other, targetOf(step))))
      throw refusal(other, step);
  }
}

function hasDeletePatterns({ target, options }: JobStep): boolean {
  return Boolean(options.out?.deletePatterns ?? target.out?.deletePatterns);
}

function deletes(step: JobStep, written: Endpoint | undefined): boolean {
  const target = targetOf(step);
  return target.kind === 'file' && written?.kind === 'file' && mayDelete(target, written);
}

function targetOf({ target, options }: JobStep): Endpoint {
  return { ...target, out: targetOptionsOf(target, { ...target.out, ...options.out }) };
}

function rejectsOf({ rejects }: JobStep): Endpoint | undefined {
  return rejects && { ...rejects, out: { literal: true } };
}

function refuseOverwriting(step: JobStep, earlier: readonly JobStep[], commit: Job['commit']): void {
  const { target, options } = step;
  const at = earlier.findLastIndex((other) => isSame(other.target, target));
  if (at < 0 || target.kind === 'custom' || isOneShot(target)) return;
  const { mode = 'truncate', clearSql } = { ...target.out, ...options.out, ...options };
  const replaces =
    target.kind === 'file' || (mode === 'truncate' && (clearSql ?? options.incremental) === undefined);
  const isReadBetween =
    commit === 'each' && [...earlier.slice(at + 1), step].some((other) => feeds(target, other));
  if (replaces && !isReadBetween) {
    throw new WindlassError(
      'USAGE',
      `it would undo what ${earlier[at]!.name} writes to ${target.label}; give it another target or mode`,
    );
  }
}

/** The files of operators' outputs are replaced, so a second transfer that writes one would undo the first. */
function refuseSharedOutputs(step: JobStep, earlier: readonly JobStep[], commit: Job['commit']): void {
  for (const [at, other] of earlier.entries()) {
    const shared = targetsOf(step).find(
      (endpoint) =>
        endpoint.kind === 'file' &&
        targetsOf(other).some((own) => isSame(own, endpoint)) &&
        !isOneShot(endpoint),
    );
    if (
      !shared ||
      (commit === 'each' && [...earlier.slice(at + 1), step].some((each) => feeds(shared, each)))
    )
      continue;
    throw new WindlassError('USAGE', `it would undo what ${other.name} writes to ${shared.label}`);
  }
}
