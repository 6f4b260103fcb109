import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { WindlassError } from '../core/errors.js';
import type { Attempt } from './attempt.js';

/** Batches read ahead of the target, so that the source works while the target waits. */
const READ_AHEAD = 2;

/** Pipes rows to a target, and checks that it has stored all that the attempt has read and not rejected. */
export async function deliver<Item>(
  items: AsyncIterable<Item>,
  write: (items: AsyncIterable<Item>) => Promise<number>,
  attempt: Attempt,
): Promise<number> {
  async function* failingAtOnce(): AsyncGenerator<Item> {
    try {
      yield* items;
    } catch (error) {
      throw attempt.causeOf(error);
    }
  }

  // Failing the attempt at once wakes whichever end is still waiting. The target has the last word on what happened.
  let writing: Promise<number> | undefined;
  const stream = Readable.from(failingAtOnce(), { highWaterMark: READ_AHEAD });
  await pipeline(
    stream,
    () =>
      (writing = write(stream.iterator({ destroyOnReturn: false })).catch((error: unknown) =>
        Promise.reject(attempt.causeOf(error)),
      )),
  ).catch((error: unknown) => attempt.fail(error));
  const written = await writing!;
  const expected = attempt.read - attempt.rejected - attempt.skipped;
  if (written !== expected) {
    const message = `${expected} rows were sent but the target stored ${written}; a trigger or rule may have dropped or moved rows`;
    throw new WindlassError('DATABASE', message);
  }
  return written;
}
