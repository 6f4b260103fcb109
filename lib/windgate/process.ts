import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { executeJob } from '../jobs/execute-job.js';
import type { Job, JobResult } from '../jobs/job.js';
import { resolveLocation } from '../endpoints/resolve-location.js';
import type { Log } from '../jobs/log/log.js';
import { quoted, WindlassError, within } from '../core/errors.js';
import { inAsakusaHome } from './home.js';
import { loadJob, type ScriptCall } from './load-job.js';
import { loadProfile } from './profile.js';
import { showingProfileKeys } from './profile-options.js';
import { isSimulation } from './runtime-context.js';
import { inSession, SESSION_KINDS, type SessionKind } from './sessions/in-session.js';

interface ProcessCall extends ScriptCall {
  readonly profile: string;
  readonly sessionKind: string;
}

/** Runs a gate script, and tells whether all of it committed. What keeps it from starting is thrown. */
export async function runProcess(call: ProcessCall, log: Log, signal: AbortSignal): Promise<boolean> {
  const ended = new AbortController();
  try {
    return await runScript(call, log, signal, ended.signal);
  } finally {
    ended.abort();
  }
}

async function runScript(
  call: ProcessCall,
  log: Log,
  signal: AbortSignal,
  ended: AbortSignal,
): Promise<boolean> {
  const { executionId, batchId, flowId } = call;
  const warn = (message: string): void => log.warn({}, message);
  const kind = sessionKindOf(call.sessionKind);
  if (executionId === '') throw new WindlassError('USAGE', 'the execution id must not be empty');
  const dryRun = isSimulation();
  const profile = await loadProfile(call.profile, warn, ended);
  const directory = profile.sessionDirectory();
  const job = await loadJob(call, profile, warn);
  const targets = fileTargetsOf(job);
  for (const hint of [...loggingHints(), ...hintsFor(job)]) log.info({}, hint);

  await mkdir(directory, { recursive: true });
  const run = (): Promise<JobResult> =>
    executeJob(dryRun ? simulated(job, log) : job, { dryRun, signal, log: showingProfileKeys(log, job) });
  const result = await (dryRun
    ? run()
    : inSession(directory, kind, { executionId, batchId, flowId, targets }, run));
  for (const transfer of result.transfers) {
    for (const sql of ('statements' in transfer && transfer.statements) || [])
      log.info({ transfer: transfer.name }, sql);
  }
  return result.outcome === 'committed';
}

/** The files that a script reads are made by earlier steps of the batch, which make none in a simulation. */
function simulated(job: Job, log: Log): Job {
  const transfers = job.transfers.map((transfer) => {
    const { name, source, options } = transfer;
    const endpoint = within(`transfer ${name}`, () => resolveLocation(source as string, job.scope));
    if (endpoint.kind !== 'file') return transfer;
    if (!endpoint.storeName && !endpoint.select && !existsSync(endpoint.path))
      log.warn({ transfer: name }, `${endpoint.label} does not exist yet, so it is not checked`);
    return { ...transfer, options: { ...options, in: { ...options.in, optional: true } } };
  });
  return { ...job, transfers };
}

function loggingHints(): string[] {
  const named = /-Dlogback\.configurationFile=([^\s'"]+)/.exec(process.env.WINDGATE_OPTS ?? '')?.[1];
  const file = named ?? inAsakusaHome('windgate/conf/logback.xml');
  if (file === undefined || !existsSync(file)) return [];
  return [
    `${file} is not read: logs go to standard error, as WINDLASS_LOG_LEVEL and WINDLASS_LOG_FORMAT say`,
  ];
}

function sessionKindOf(word: string): SessionKind {
  const kind = word.toLowerCase();
  if (Object.hasOwn(SESSION_KINDS, kind)) return kind as SessionKind;
  throw new WindlassError(
    'USAGE',
    `the session kind must be ${Object.keys(SESSION_KINDS).join(', ')}, not ${quoted(word)}`,
  );
}

function fileTargetsOf({ transfers, scope }: Job): string[] {
  return transfers.flatMap(({ name, target }) => {
    const endpoint = within(`transfer ${name}`, () => resolveLocation(target, scope));
    return endpoint.kind === 'file' ? (endpoint.storeName ? target : endpoint.path) : [];
  });
}

function hintsFor({ transfers, scope }: Job): string[] {
  return [...(scope.resources ?? [])].flatMap(([name, { in: reading, out: writing }]) => {
    const uses = (end: 'source' | 'target'): boolean =>
      transfers.some((each) => typeof each[end] === 'string' && each[end].startsWith(`@${name}#`));
    return [
      uses('source') && reading?.batchGetUnit && !reading.method && 'batchGetUnit reads through a cursor',
      uses('target') && writing?.batchPutUnit && !writing.method && 'batchPutUnit writes with INSERTs',
    ].flatMap((hint) => (hint ? `resource.${name}.${hint}; it is faster without that key` : []));
  });
}
