import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import type { Context } from '../core/contracts/context.js';
import type { PendingFile } from '../core/contracts/file-store.js';
import { describeFault, type Fault, type Origin } from '../core/fault.js';

export interface RejectsPolicy {
  readonly createFile: (context: Context) => Promise<PendingFile>;
  /** The most rows that may be rejected. */
  readonly limit: number;
}

/** The rows that one attempt set aside, as JSON Lines. */
export class RejectsFile {
  private readonly file: PendingFile;
  private readonly lines = new PassThrough({ highWaterMark: 64 * 1024 });
  private readonly written: Promise<void>;

  constructor(file: PendingFile, context: Context) {
    this.file = file;
    this.lines.on('error', () => {});
    this.written = file.write(this.lines);
    this.written.catch((error: unknown) => context.fail(error));
  }

  async add(origin: Origin, line: number, fault: Fault, text: string, signal: AbortSignal): Promise<void> {
    const { column = null, code } = fault;
    const reject = { source: origin.name, line, column, code, message: describeFault(fault), text };
    if (!this.lines.write(`${JSON.stringify(reject)}\n`)) await once(this.lines, 'drain', { signal });
  }

  /** Replaces the file even if it has no lines, so that an earlier run's are not taken for this one's. */
  async publish(): Promise<void> {
    this.lines.end();
    await this.written;
    await this.file.publish();
  }

  async discard(): Promise<void> {
    this.lines.destroy();
    await this.written.catch(() => {});
    await this.file.discard();
  }
}
