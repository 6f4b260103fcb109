import { setImmediate } from 'node:timers/promises';

const MAX_BUSY_MS = 50;

/**
 * Passes items on until the signal fires. It yields to the event loop regularly, because items that are always ready
 * would keep the signal from being delivered.
 */
export async function* interruptible<Item>(
  items: AsyncIterable<Item> | Iterable<Item>,
  signal: AbortSignal,
): AsyncGenerator<Item> {
  let since = performance.now();
  for await (const item of items) {
    if (performance.now() - since > MAX_BUSY_MS) {
      await setImmediate();
      since = performance.now();
    }
    signal.throwIfAborted();
    yield item;
  }
}
