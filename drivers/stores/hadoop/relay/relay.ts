import { readFile } from 'node:fs/promises';
import { ServerError } from '../../../../lib/core/contracts/server-error.js';
import { WindlassError } from '../../../../lib/core/errors.js';
import type { ScriptRun } from '../script-run.js';
import type { Hadoop } from '../hadoop.js';

const CLASS_FILE = new URL('../../../../../windgate/relay/WindlassRelay.class', import.meta.url);

/** The letters that WindlassRelay.java knows. */
const OPERATIONS = {
  status: 'S',
  list: 'L',
  open: 'O',
  read: 'R',
  create: 'C',
  write: 'W',
  close: 'X',
  permit: 'P',
  move: 'M',
  remove: 'D',
} as const;

/** A reply starts with its outcome and its length. */
const HEAD_BYTES = 5;

export interface Request {
  readonly operation: keyof typeof OPERATIONS;
  /** A path, or the name of a stream. */
  readonly subject: string;
  readonly data?: string | Buffer;
}

/** One JVM that runs WindlassRelay. It answers requests in their order, so several may be under way. */
export class Relay {
  private lastReply: Promise<unknown> = Promise.resolve();
  private streams = 0;

  private constructor(private readonly call: ScriptRun) {}

  /** Returns undefined if the launcher will not load the class. */
  static async start(hadoop: Hadoop, task: string, signal: AbortSignal): Promise<Relay | undefined> {
    const octal = Array.from(await readFile(CLASS_FILE), (byte) => `\\${byte.toString(8)}`).join('');
    const script = `make_work_folder && printf '${octal}' >"$work/WindlassRelay.class" &&
      fs -libjars "$work" -D fs.windlass.impl=WindlassRelay -D windlass.mark="$mark" -ls windlass:///`;
    const relay = new Relay(await hadoop.connect(task, signal));
    try {
      await hadoop.begin(relay.call, script, true);
      if (await relay.nextReply()) return relay;
    } catch (error) {
      await relay.stop();
      throw error;
    }
    await relay.stop();
    signal.throwIfAborted();
    if ('lost' in relay.call.exit!) await relay.call.fail();
    return undefined;
  }

  get hasEnded(): boolean {
    return this.call.output.isOver || this.call.exit !== undefined;
  }

  /** A name for a stream that no other has. */
  newStream(): string {
    return String(this.streams++);
  }

  /** Resolves to the result. `task` follows "cannot" in a message. The signal ends the wait, and not the work. */
  ask(task: string, { operation, subject, data = '' }: Request, signal?: AbortSignal): Promise<Buffer> {
    const [name, bytes] = [Buffer.from(subject), typeof data === 'string' ? Buffer.from(data) : data];
    this.call.send(
      Buffer.concat([Buffer.from(OPERATIONS[operation]), lengthOf(name), name, lengthOf(bytes), bytes]),
    );
    const result = this.lastReply.then(() => this.nextResult(task));
    this.lastReply = result.catch(() => {});
    const awaited = signal ? unlessAborted(result, signal) : result;
    // A caller that has failed for another reason no longer waits for it.
    awaited.catch(() => {});
    return awaited;
  }

  /** It never fails. */
  async stop(): Promise<void> {
    await Promise.all([this.call.stop(), this.lastReply.then(() => this.call.output.skipAll())]);
  }

  private async nextResult(task: string): Promise<Buffer> {
    const reply = await this.nextReply();
    if (!reply) {
      this.call.task = task;
      return this.call.fail();
    }
    const result = reply.subarray(HEAD_BYTES);
    if (reply.length < HEAD_BYTES || reply.readInt32BE(1) !== result.length)
      throw new WindlassError('IO', `cannot ${task}: hadoop printed something in the middle of its answer`);
    const outcome = reply.toString('latin1', 0, 1);
    if (outcome === 'Y') return result;
    if (outcome === 'N') throw new WindlassError('NOT_FOUND', `cannot ${task}: no such file or directory`);
    const reason = String(result).replace(/;? For more details see:.*|\n.*/s, '');
    if (outcome === 'F') throw new WindlassError('IO', `cannot ${task}: ${reason}`);
    throw new ServerError(outcome === 'L' ? 'lost' : 'busy', `cannot ${task}`, reason);
  }

  /** What the launcher or a log prints falls between replies. */
  private async nextReply(): Promise<Buffer | undefined> {
    const { output } = this.call;
    if (!(await output.skipPart())) return undefined;
    const chunks = [];
    for (let chunk; (chunk = await output.read());) chunks.push(chunk);
    return output.isOver ? undefined : Buffer.concat(chunks);
  }
}

function lengthOf(bytes: Buffer): Buffer {
  const length = Buffer.alloc(4);
  length.writeInt32BE(bytes.length);
  return length;
}

export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(signal.reason);
    signal.addEventListener('abort', giveUp);
    if (signal.aborted) giveUp();
    work
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', giveUp))
      .catch(() => {});
  });
}
