import { Waiter } from '../../shared/waiter.js';
import { Complaints } from './complaints.js';
import { MarkedOutput } from './marked-output.js';
import { type Ending, type Shell, word } from './shell.js';

/** One script at work in a shell. In it, `$mark` is the mark of its output. */
export class Call {
  readonly output: MarkedOutput;
  readonly complaints: Complaints;
  /** It follows "cannot" in a message. */
  task: string;
  /** Set once the shell has ended. */
  ending: Ending | undefined;
  private readonly shell: Shell;

  private readonly signal: AbortSignal;
  private readonly room = new Waiter();

  constructor(shell: Shell, task: string, signal: AbortSignal) {
    this.shell = shell;
    this.task = task;
    this.signal = signal;
    this.output = new MarkedOutput(shell.stdout);
    this.complaints = new Complaints(shell.stderr);
    const stop = (): void => shell.stop();
    signal.addEventListener('abort', stop);
    if (signal.aborted) stop();
    shell.stdin.on('drain', this.room.wake);
    void shell.ended.then((ending) => {
      signal.removeEventListener('abort', stop);
      this.ending = ending;
      this.room.wake();
    });
  }

  /**
   * The script goes by standard input, so no secret is on a command line. The braces make the shell read all of it
   * before it runs any. Input may follow only after the first mark, as a shell may read ahead.
   */
  async begin(preamble: string, script: string, takesInput: boolean): Promise<void> {
    const { stdin } = this.shell;
    const text = `{\n${preamble}\nmark=${word(this.output.mark)}\nprintf %s "$mark"\n${script}\nexit\n}\n`;
    if (takesInput) stdin.write(text);
    else stdin.end(text);
    if (!(await this.output.skipPart())) await this.fail();
  }

  /** Gives the script some input. The caller limits how much may wait. */
  send(bytes: Buffer): void {
    if (!this.ending) this.shell.stdin.write(bytes);
  }

  /** Gives the script its input, and resolves if it took all and succeeded. */
  async feed(chunks: AsyncIterable<Buffer>): Promise<void> {
    const { stdin } = this.shell;
    const skipping = this.output.skipAll();
    for await (const chunk of chunks) {
      if (!this.ending && !stdin.write(chunk)) await this.room.sleep();
      if (this.ending || this.signal.aborted) await this.fail();
    }
    stdin.end();
    await skipping;
    await this.succeed();
  }

  async succeed(mayMissPaths = false): Promise<void> {
    await this.output.skipAll();
    const ending = await this.shell.ended;
    this.signal.throwIfAborted();
    const status = 'status' in ending ? ending.status : undefined;
    if (status !== 0 && !(status === 1 && mayMissPaths && this.complaints.areOnlyOfMissingPaths))
      await this.fail();
  }

  /** Waits for the end of a script that is known to have failed. */
  async fail(): Promise<never> {
    const ending = await this.shell.ended;
    this.signal.throwIfAborted();
    throw this.complaints.errorOf(this.task, ending);
  }

  /** It never fails. */
  async stop(): Promise<void> {
    if (!this.ending) this.shell.stop();
    await this.shell.ended;
  }
}
