import { setTimeout } from 'node:timers/promises';

/** How long a preview waits for more input from a stream. */
export const PREVIEW_WAIT_MS = 500;

/** Passes items on, and yields `pause` once before each item that is slow to arrive. */
export async function* withPauses<Item, Pause>(
  items: AsyncIterable<Item>,
  pause: Pause,
): AsyncGenerator<Item | Pause> {
  const iterator = items[Symbol.asyncIterator]();
  try {
    for (;;) {
      const pending = iterator.next();
      if (!(await Promise.race([pending, setTimeout(PREVIEW_WAIT_MS, undefined, { ref: false })])))
        yield pause;
      const next = await pending;
      if (next.done) return;
      yield next.value;
    }
  } finally {
    await iterator.return?.();
  }
}
