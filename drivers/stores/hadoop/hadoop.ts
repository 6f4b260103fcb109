import { ScriptRun } from './script-run.js';
import { localShell } from './local-shell.js';
import type { HadoopOptions } from './options.js';
import { preambleOf } from './preamble.js';
import type { OpenShell } from './shell.js';

/** Runs scripts that call `fs`. Each such call starts a JVM, which takes a second or more. */
export class Hadoop {
  private readonly preamble: string;
  private shells: Promise<OpenShell> | undefined;

  constructor(
    private readonly root: string,
    private readonly options: HadoopOptions,
  ) {
    this.preamble = preambleOf(root, options);
  }

  /** Equal for two instances that run the same command on the same host. It may hold secrets. */
  get identity(): string {
    return `${this.options.ssh}\n${this.preamble}`;
  }

  /** A relative path starts at Hadoop's working directory. */
  labelOf(path: string): string {
    return `${this.root}${path.startsWith('/') ? '' : '/~/'}${path}`;
  }

  /** Nothing has run if this fails. */
  async connect(task: string, signal: AbortSignal): Promise<ScriptRun> {
    signal.throwIfAborted();
    this.shells ??=
      this.options.ssh === undefined
        ? Promise.resolve(localShell)
        : import('./ssh-shell.js').then(({ sshShells }) => sshShells(this.options));
    return new ScriptRun(await (await this.shells)(signal), task, signal);
  }

  begin(call: ScriptRun, script: string, takesInput = false): Promise<void> {
    return call.begin(this.preamble, script, takesInput);
  }

  async run(task: string, script: string, signal: AbortSignal, input?: AsyncIterable<Buffer>): Promise<void> {
    await this.runOn(await this.connect(task, signal), script, input);
  }

  async runOn(call: ScriptRun, script: string, input?: AsyncIterable<Buffer>): Promise<void> {
    try {
      await call.begin(this.preamble, script, input !== undefined);
      await (input ? call.feed(input) : call.succeed());
    } finally {
      await call.stop();
    }
  }
}
