import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { sparkError } from './cause.js';
import type { Answer, Request } from './protocol.js';
import { submitVariables } from './variables.js';

/** How long Spark has to stop in good order. */
const GRACE_MS = 30_000;

/** How much of the end of Spark's output is kept, to find a cause in. */
const KEPT_OUTPUT = 64 * 1024;

/** Spark's driver may spill what tasks are told to its temporary files. */
const PRIVATELY = 'umask 077 && exec "$@"';

/** One run of spark-submit. The launcher ends it when its socket closes, and so also when this process is killed. */
export class Application {
  private readonly server = createServer();
  private folder: string | undefined;
  private submit: ChildProcess | undefined;
  private ended: Promise<unknown> = Promise.resolve();
  private socket: Socket | undefined;
  private output = '';
  private hasAnswered = false;

  /** Resolves to each task's report. */
  async run(command: readonly string[], request: Request, signal: AbortSignal): Promise<readonly string[]> {
    this.folder = await mkdtemp(join(tmpdir(), 'windlass-'));
    const path = join(this.folder, 'spark');
    await once(this.server.listen(path), 'listening');
    signal.throwIfAborted();
    const submit = this.start([...command, path]);
    const answer = await Promise.race([
      this.ask(request),
      once(submit, 'close', { signal }).then(() => undefined),
    ]);
    this.hasAnswered = answer !== undefined;
    if (answer && 'reports' in answer) return answer.reports;
    const ending = `spark-submit ended with ${submit.signalCode ?? `status ${submit.exitCode}`}`;
    throw sparkError(answer?.error, this.output, ending);
  }

  /** Resolves once spark-submit has ended. It never fails. */
  async close(): Promise<void> {
    if (!this.hasAnswered) this.kill('SIGTERM');
    await Promise.race([this.ended, setTimeout(GRACE_MS, undefined, { ref: false })]);
    this.kill('SIGKILL');
    this.socket?.destroy();
    await this.stopListening();
  }

  private start(command: readonly string[]): ChildProcess {
    // In its own process group it does not get the terminal's Ctrl-C, and we can stop all of its children.
    const submit = spawn('/bin/sh', ['-c', PRIVATELY, 'sh', ...command], {
      detached: true,
      env: submitVariables(),
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    for (const stream of [submit.stdout, submit.stderr])
      stream
        .setEncoding('utf8')
        .on('data', (text: string) => (this.output = (this.output + text).slice(-KEPT_OUTPUT)));
    this.ended = once(submit, 'exit').catch(() => {});
    return (this.submit = submit);
  }

  /** It never settles if the launcher dies, which ends spark-submit. */
  private async ask(request: Request): Promise<Answer> {
    const [socket] = (await once(this.server, 'connection')) as [Socket];
    this.socket = socket.on('error', () => {});
    const lines = createInterface(socket).on('error', () => {});
    const answer = new Promise<string>((resolve) => lines.once('line', resolve));
    socket.write(`${JSON.stringify(request)}\n`);
    await this.stopListening();
    return JSON.parse(await answer) as Answer;
  }

  private async stopListening(): Promise<void> {
    this.server.close();
    if (this.folder !== undefined) await rm(this.folder, { recursive: true, force: true }).catch(() => {});
  }

  private kill(signal: NodeJS.Signals): void {
    const { submit } = this;
    if (submit?.pid !== undefined && submit.exitCode === null && submit.signalCode === null)
      process.kill(-submit.pid, signal);
  }
}
