import { posix } from 'node:path';
import type { Access, PendingFile } from '../../../../lib/core/contracts/file-store.js';
import { leftoverTest, temporaryPathFor } from '../../../../lib/core/contracts/temporary-names.js';
import { WindlassError } from '../../../../lib/core/errors.js';
import type { Hadoop } from '../hadoop.js';
import { confirmLength } from '../listing.js';
import { COPYING, normalPath } from '../paths.js';
import { CLEANUP_MS, unknownOutcome } from '../pending-file.js';
import { statusesOf, statusOf } from './listing.js';
import type { Request } from './relay.js';
import type { Lease } from './shared-relay.js';

/** Enough to hide the round trips of a distant host. */
const MAX_UNANSWERED_BYTES = 4 * 1024 * 1024;

const PRIVATE = 0o600;

/** A file written through a relay, under a temporary name beside the one that it replaces. It releases the lease. */
export async function createFile(
  hadoop: Hadoop,
  { relay, release }: Lease,
  given: string,
  signal: AbortSignal,
  { isPrivate }: Access = {},
): Promise<PendingFile> {
  const label = hadoop.labelOf(given);
  const task = `write ${label}`;
  const path = normalPath(given);
  const temporary = temporaryPathFor(path);
  const stream = relay.newStream();
  const ask = (request: Request): Promise<Buffer> => relay.ask(task, request, signal);
  const old = await statusOf(relay, task, path, signal);
  if (old?.isFolder || given.endsWith('/')) throw new WindlassError('IO', `cannot ${task}: it is a folder`);
  let pathsToRemove: string[] = [];

  async function send(chunks: AsyncIterable<Buffer>): Promise<number> {
    const unanswered: { reply: Promise<Buffer>; start: number }[] = [];
    let sent = 0;
    for await (const data of chunks) {
      unanswered.push({ reply: ask({ operation: 'write', subject: stream, data }), start: sent });
      sent += data.length;
      while (sent - (unanswered[0]?.start ?? sent) > MAX_UNANSWERED_BYTES) await unanswered.shift()!.reply;
    }
    for (const { reply } of unanswered) await reply;
    return sent;
  }

  async function leftovers(): Promise<string[]> {
    const folder = posix.dirname(path);
    const entries = await statusesOf(relay, task, { operation: 'list', subject: folder, data: '.windlass-' });
    const isLeftover = leftoverTest(path);
    return entries
      .filter(({ name }) => isLeftover(posix.basename(name, COPYING)))
      .map(({ name }) => posix.join(folder, name));
  }

  async function discard(): Promise<void> {
    const limit = AbortSignal.timeout(CLEANUP_MS);
    const requests = pathsToRemove.splice(0).map((subject): Request => ({ operation: 'remove', subject }));
    if (requests.length > 0) requests.unshift({ operation: 'close', subject: stream });
    await Promise.allSettled(requests.map((request) => relay.ask(task, request, limit)));
    await release();
  }

  return {
    atomic: true,
    async write(chunks) {
      pathsToRemove = [temporary];
      await ask({ operation: 'create', subject: stream, data: temporary });
      const mode = old?.mode ?? (isPrivate ? PRIVATE : undefined);
      if (mode !== undefined) await ask({ operation: 'permit', subject: temporary, data: String(mode) });
      const sent = await send(chunks);
      await ask({ operation: 'close', subject: stream });
      confirmLength(label, await statusOf(relay, task, temporary, signal), sent);
    },
    async publish() {
      signal.throwIfAborted();
      try {
        await relay.ask(task, { operation: 'move', subject: temporary, data: path });
      } catch (cause) {
        const [staged, now] = await Promise.all(
          [temporary, path].map((each) => statusOf(relay, task, each).catch(() => undefined)),
        );
        if (staged && (now || !old)) throw cause;
        // The staged file is kept, as it may be all that there is.
        pathsToRemove = [];
        throw unknownOutcome(hadoop.labelOf(temporary), cause);
      }
      pathsToRemove = await leftovers().catch(() => []);
      await discard();
    },
    discard,
  };
}
