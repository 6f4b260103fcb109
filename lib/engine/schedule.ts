/**
 * Starts items in their order, at most `limit` at a time. One that `waitsFor` a running item holds back those
 * after it too. None starts once the signal has fired, and the promise resolves when all that started are done.
 */
export async function schedule<Item>(
  items: readonly Item[],
  {
    limit,
    waitsFor,
    signal,
  }: { limit: number; waitsFor: (item: Item, running: Item) => boolean; signal: AbortSignal },
  start: (item: Item) => Promise<unknown>,
): Promise<void> {
  const running = new Map<Item, Promise<unknown>>();
  for (const item of items) {
    while (running.size >= limit || [...running.keys()].some((other) => waitsFor(item, other))) {
      await Promise.race(running.values());
    }
    if (signal.aborted) break;
    running.set(
      item,
      start(item).finally(() => running.delete(item)),
    );
  }
  await Promise.all(running.values());
}
