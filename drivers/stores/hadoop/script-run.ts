import { Waiter } from '../../shared/waiter.js';
import { ErrorOutput } from './error-output.js';
import { MarkedOutput } from './marked-output.js';
import { type ShellExit, type Shell, shellQuote } from './shell.js';

/** One running shell script. It prints `$mark` to delimit the parts of its output. */
export class ScriptRun {
  readonly output: MarkedOutput;
  readonly errorOutput: ErrorOutput;
  /** Set once the shell has ended. */
  exit: ShellExit | undefined;
  private readonly drained = new Waiter();

  constructor(
    private readonly shell: Shell,
    /** What the script does, such as "read /a.csv". Error messages put "cannot" before it. */
    public task: string,
    private readonly signal: AbortSignal,
  ) {
    this.output = new MarkedOutput(shell.stdout);
    this.errorOutput = new ErrorOutput(shell.stderr);
    const stop = (): void => shell.stop();
    signal.addEventListener('abort', stop);
    if (signal.aborted) stop();
    shell.stdin.on('drain', this.drained.wake);
    void shell.ended.then((exit) => {
      signal.removeEventListener('abort', stop);
      this.exit = exit;
      this.drained.wake();
    });
  }

  /**
   * The script goes by standard input, so no secret is on a command line. The braces make the shell read all of it
   * before it runs any. Input may follow only after the first mark, as a shell may read ahead.
   */
  async begin(preamble: string, script: string, takesInput: boolean): Promise<void> {
    const { stdin } = this.shell;
    const text = `{\n${preamble}\nmark=${shellQuote(this.output.mark)}\nprintf %s "$mark"\n${script}\nexit\n}\n`;
    if (takesInput) stdin.write(text);
    else stdin.end(text);
    if (!(await this.output.skipPart())) await this.fail();
  }

  /** Gives the script some input. The caller limits how much may wait. */
  send(bytes: Buffer): void {
    if (!this.exit) this.shell.stdin.write(bytes);
  }

  /** Gives the script its input, and resolves if it took all and succeeded. */
  async feed(chunks: AsyncIterable<Buffer>): Promise<void> {
    const { stdin } = this.shell;
    const skipping = this.output.skipAll();
    for await (const chunk of chunks) {
      if (!this.exit && !stdin.write(chunk)) await this.drained.sleep();
      if (this.exit || this.signal.aborted) await this.fail();
    }
    stdin.end();
    await skipping;
    await this.succeed();
  }

  async succeed(mayMissPaths = false): Promise<void> {
    await this.output.skipAll();
    const exit = await this.shell.ended;
    this.signal.throwIfAborted();
    const status = 'status' in exit ? exit.status : undefined;
    if (status !== 0 && !(status === 1 && mayMissPaths && this.errorOutput.areOnlyOfMissingPaths))
      await this.fail();
  }

  /** Waits for the end of a script that is known to have failed. */
  async fail(): Promise<never> {
    const exit = await this.shell.ended;
    this.signal.throwIfAborted();
    throw this.errorOutput.errorOf(this.task, exit);
  }

  /** It never fails. */
  async stop(): Promise<void> {
    if (!this.exit) this.shell.stop();
    await this.shell.ended;
  }
}
