import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { ServerError } from '../../../lib/core/contracts/server-error.js';
import { WindlassError } from '../../../lib/core/errors.js';
import type { ShellExit } from './shell.js';

const FROM_COMMAND = /^-?(?:cat|chmod|cp|ls|mkdir|mv|put|rm): (?!Fatal internal error)(.*)/;
const EXCEPTION = /^(?:Exception in thread "\w+" |Error: |[\w.]+(?:Exception|Error)\b)/;
const MISSING = /^ls: `.*': No such file or directory$/s;
const LOST =
  /ConnectException|Connection (?:refused|reset)|Timeout|timed out|UnknownHost|NoRouteToHost|EOFException|End of File|Could not obtain block|datanodes .* are bad/i;
const BUSY = /safe mode|state standby|RetriableException/i;

/**
 * Parses a script's standard error. The hadoop command has no error codes, so the cause is found in this text, among
 * logs and stack traces.
 */
export class ErrorOutput {
  private sawMissing = false;
  private fromCommand: string | undefined;
  private exception: string | undefined;
  private last: string | undefined;

  constructor(stderr: Readable) {
    createInterface({ input: stderr }).on('line', (line) => this.readLine(line));
  }

  /** `-ls` fails if any of its paths is missing, but still lists the others. */
  get areOnlyOfMissingPaths(): boolean {
    return this.sawMissing && this.fromCommand === undefined;
  }

  /** Whether Hadoop has given up on a path. It goes on with the next. */
  get hasPathError(): boolean {
    return this.fromCommand !== undefined;
  }

  errorOf(task: string, exit: ShellExit): WindlassError {
    if ('lost' in exit) return new ServerError('lost', `cannot ${task}`, exit.lost);
    if ('signal' in exit || (exit.status > 128 && exit.status < 160)) {
      const signal = 'signal' in exit ? exit.signal : `signal ${exit.status - 128}`;
      return new WindlassError('IO', `cannot ${task}: hadoop was ended by ${signal}`);
    }
    const text = this.fromCommand ?? this.exception ?? this.last ?? `hadoop exited with ${exit.status}`;
    const reason = text.replace(/;? For more details see:.*/, '').slice(0, 1000);
    // A path may hold any word.
    const words = reason.replace(/`.*'|inode=".*"/, '');
    if (LOST.test(words)) return new ServerError('lost', `cannot ${task}`, reason);
    if (BUSY.test(words)) return new ServerError('busy', `cannot ${task}`, reason);
    return new WindlassError(exit.status === 127 ? 'USAGE' : 'IO', `cannot ${task}: ${reason}`);
  }

  private readLine(line: string): void {
    if (MISSING.test(line)) this.sawMissing = true;
    else if (FROM_COMMAND.test(line)) this.fromCommand ??= FROM_COMMAND.exec(line)![1];
    else if (EXCEPTION.test(line)) this.exception ??= line;
    else if (/^\S/.test(line)) this.last = line;
  }
}
