/** Passes the first items to `look` until it returns false, then returns the whole sequence, including those items. */
export async function peek<Item>(
  items: AsyncIterable<Item>,
  look: (item: Item) => boolean,
): Promise<AsyncIterable<Item>> {
  const iterator = items[Symbol.asyncIterator]();
  const seen: Item[] = [];
  for (let next; !(next = await iterator.next()).done;) {
    seen.push(next.value);
    if (!look(next.value)) break;
  }
  return {
    [Symbol.asyncIterator]: () => ({
      next: async () => (seen.length > 0 ? { value: seen.shift()! } : iterator.next()),
      return: async () => (await iterator.return?.()) ?? { done: true, value: undefined },
    }),
  };
}
