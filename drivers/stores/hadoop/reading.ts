import { setTimeout as sleep } from 'node:timers/promises';
import { ChangedError, type ListedFile, type OpenFile } from '../../../lib/core/contracts/file-store.js';
import { WindlassError } from '../../../lib/core/errors.js';
import type { ScriptRun } from './script-run.js';
import type { Hadoop } from './hadoop.js';
import { statEach } from './listing.js';
import { argumentOf, inGroups } from './paths.js';

/** Hadoop's reason for a short file comes by another pipe than its bytes. */
const REASON_MS = 500;

export async function open(hadoop: Hadoop, path: string, signal: AbortSignal): Promise<OpenFile> {
  const task = `read ${hadoop.labelOf(path)}`;
  const [status] = (await statEach(hadoop, task, [argumentOf(path)], signal)).values();
  if (!status) throw new WindlassError('NOT_FOUND', `cannot ${task}: no such file or directory`);
  if (status.isFolder) throw new WindlassError('IO', `cannot ${task}: it is a folder`);
  const cat = new Cat(hadoop, [{ path, ...status }], signal);
  return {
    chunks: cat.chunksOf(0),
    size: status.size,
    version: status.version,
    async checkUnchanged() {
      const [now] = (await statEach(hadoop, task, [argumentOf(path)], signal)).values();
      if (now?.version !== status.version) throw new ChangedError(hadoop.labelOf(path));
    },
    close: () => cat.stop(),
  };
}

export async function* openEach(
  hadoop: Hadoop,
  files: readonly ListedFile[],
  signal: AbortSignal,
): AsyncGenerator<OpenFile> {
  for (const group of inGroups(files, ({ path }) => argumentOf(path))) {
    const cat = new Cat(hadoop, group, signal);
    try {
      for (const [at, { size, version }] of group.entries())
        yield { chunks: cat.chunksOf(at), size, version, close: () => cat.leave(at) };
    } finally {
      await cat.stop();
    }
  }
}

/**
 * One `-cat` of many files. A file that holds the mark is printed before the first and after each, so that a launcher's
 * banner or another file's bytes cannot be mistaken for a file's contents.
 */
class Cat {
  private readonly outerSignal: AbortSignal;
  private running: { call: Promise<ScriptRun>; stopper: AbortController } | undefined;
  /** The file that the running call is about to give, or is giving. */
  private position = 0;

  constructor(
    private readonly hadoop: Hadoop,
    private readonly files: readonly ListedFile[],
    signal: AbortSignal,
  ) {
    this.outerSignal = signal;
  }

  async *chunksOf(at: number): AsyncGenerator<Buffer> {
    const { path, size } = this.files[at]!;
    try {
      if (at !== this.position) await this.stop();
      const call = await (this.running?.call ?? this.start(at));
      call.task = `read ${this.hadoop.labelOf(path)}`;
      let length = 0;
      for (let chunk; (chunk = await call.output.read()) && (length += chunk.length) <= size;) {
        this.outerSignal.throwIfAborted();
        yield chunk;
      }
      if (call.output.isOver) await call.fail();
      if (length !== size) throw await wrongLength(call, this.hadoop.labelOf(path), length < size);
      if (at === this.files.length - 1) await call.succeed();
      this.position = at + 1;
    } finally {
      await this.leave(at);
    }
  }

  /** Stops the script if this file was not read to its end. */
  async leave(at: number): Promise<void> {
    if (this.position === at) await this.stop();
  }

  async stop(): Promise<void> {
    const { running } = this;
    this.running = undefined;
    running?.stopper.abort();
    await running?.call.then((call) => call.stop()).catch(() => {});
  }

  private start(at: number): Promise<ScriptRun> {
    const stopper = new AbortController();
    const call = this.connect(this.files.slice(at), AbortSignal.any([this.outerSignal, stopper.signal]));
    this.position = at;
    this.running = { call, stopper };
    return call;
  }

  private async connect(files: readonly ListedFile[], signal: AbortSignal): Promise<ScriptRun> {
    const call = await this.hadoop.connect(`read ${this.hadoop.labelOf(files[0]!.path)}`, signal);
    const words = files.map(({ path }) => `${argumentOf(path)} "$m"`).join(' ');
    await this.hadoop.begin(
      call,
      `make_work_folder && printf %s "$mark" >"$work/m" && m=file://$work/m && fs -cat "$m" ${words}`,
    );
    if (!(await call.output.skipPart())) await call.fail();
    return call;
  }
}

async function wrongLength(call: ScriptRun, label: string, isShort: boolean): Promise<WindlassError> {
  if (isShort) await sleep(REASON_MS);
  return call.errorOutput.hasPathError
    ? call.errorOutput.errorOf(call.task, { status: 1 })
    : new ChangedError(label, 'its size has changed since it was listed');
}
