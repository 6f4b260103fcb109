import { ChangedError, type ListedFile } from '../../../../lib/core/contracts/file-store.js';
import { codeOf } from '../../../../lib/core/errors.js';
import { normalPath } from '../paths.js';
import { statusOf } from './listing.js';
import type { Relay } from './relay.js';

/** The bytes of the version of a file that was listed. */
export async function* chunksOf(
  relay: Relay,
  label: string,
  file: ListedFile,
  signal: AbortSignal,
): AsyncGenerator<Buffer> {
  const task = `read ${label}`;
  const subject = relay.newStream();
  const read = (): Promise<Buffer> => relay.ask(task, { operation: 'read', subject }, signal);
  try {
    await relay.ask(task, { operation: 'open', subject, data: normalPath(file.path) }, signal);
    let length = 0;
    for (let next = read(), chunk; (chunk = await next).length > 0;) {
      if ((length += chunk.length) > file.size) break;
      next = read();
      yield chunk;
    }
    if (length !== file.size) throw new ChangedError(label, 'its size has changed since it was listed');
    await checkUnchanged(relay, label, file, signal);
  } catch (error) {
    throw codeOf(error) === 'NOT_FOUND' ? new ChangedError(label, 'it has been removed') : error;
  } finally {
    if (!relay.hasEnded) void relay.ask(task, { operation: 'close', subject });
  }
}

export async function checkUnchanged(
  relay: Relay,
  label: string,
  { path, version }: ListedFile,
  signal: AbortSignal,
): Promise<void> {
  if ((await statusOf(relay, `read ${label}`, path, signal))?.version !== version)
    throw new ChangedError(label);
}
