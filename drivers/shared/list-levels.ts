import type { Entry, ListOptions } from '../../lib/core/contracts/file-store.js';
import { inParallel } from './in-parallel.js';

/**
 * Lists a tree a level at a time. `childrenOf` is given a folder's path in the tree with a final slash, or nothing for
 * the top, and names its entries by their whole paths in the tree.
 */
export async function listLevels(
  { depth, enters = () => true }: ListOptions,
  outer: AbortSignal,
  childrenOf: (prefix: string, signal: AbortSignal) => Promise<Entry[]>,
): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (let level = 0, prefixes = ['']; level < depth && prefixes.length > 0; level++) {
    const deeper: string[] = [];
    await inParallel(prefixes, outer, async (prefix, signal) => {
      for (const entry of await childrenOf(prefix, signal)) {
        entries.push(entry);
        if (entry.isFolder && enters(entry.name)) deeper.push(`${entry.name}/`);
      }
    });
    prefixes = deeper;
  }
  return entries;
}
