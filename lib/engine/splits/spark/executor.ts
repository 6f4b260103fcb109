import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { createInterface } from 'node:readline';
import { deserialize } from 'node:v8';
import { WindlassError } from '../../../core/errors.js';
import { errorOf, type TaskFailure, failureOf } from '../failure.js';
import { runTask } from '../task.js';
import { fileMaker } from './file-maker.js';
import { DONE, FAILED, type TaskRequest, type TaskReport, type NumberedSplit, VERSION } from './protocol.js';
import { Staging } from './staging.js';

// The program of one Spark task.

/** How long an abandoned task has to close its connections in good order. */
const GRACE_MS = 2000;

/** These may be the fault of the moment or of this machine, so Spark is to try again. */
const TRANSIENT_FAILURES = new Set<TaskFailure['code']>(['IO', 'CONNECTION', 'NOT_FOUND', 'ABORTED']);

async function run(line: string, signal: AbortSignal): Promise<TaskReport> {
  const space = line.indexOf(' ');
  const order = deserialize(Buffer.from(line.slice(0, space), 'base64')) as TaskRequest;
  if (order.version !== VERSION)
    throw new WindlassError('USAGE', `it has Windlass ${VERSION}, but the driver has ${order.version}`);
  Object.assign(process.env, order.variables);
  process.umask(order.umask);
  if (existsSync(order.workingFolder)) process.chdir(order.workingFolder);

  const staging = new Staging(order.staging, { signal, warn() {} });
  await staging.checkShared();
  const attempt = randomUUID();
  const name = `${attempt}.part`;
  const { number, split } = JSON.parse(line.slice(space)) as NumberedSplit;
  const file = order.makesFiles ? order.spec.encoderSpec?.file : undefined;
  const makeFile = file && fileMaker(file, number, staging, attempt);
  const outcome = await runTask(order.spec, split, (part) => staging.write(name, part), signal, makeFile);
  const { failure } = outcome;
  if (failure && (failure.kind === 'transient' || TRANSIENT_FAILURES.has(failure.code)))
    throw errorOf(failure);
  return { name, outcome };
}

const controller = new AbortController();
const input = createInterface(process.stdin).on('close', () => {
  controller.abort();
  setTimeout(() => process.exit(1), GRACE_MS);
});
const [line] = (await once(input, 'line')) as [string];
const lastLine = await run(line, controller.signal).then(
  (report) => DONE + JSON.stringify(report),
  (error: unknown) => {
    const failure = failureOf(error);
    const message = `a Spark task failed on ${hostname()}: ${failure.message}`;
    return FAILED + JSON.stringify({ ...failure, message });
  },
);
// An operator may have printed part of a line, or left a timer running.
process.stdout.write(`\n${lastLine}\n`, () => process.exit());
