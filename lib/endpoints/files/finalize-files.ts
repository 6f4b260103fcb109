import { isFolderStore, type StoreContext } from '../../core/contracts/file-store.js';
import { leftoverTest, ownerOf } from '../../core/contracts/temporary-names.js';
import { WindlassError } from '../../core/errors.js';
import type { FileTargetOptions, StoreOptions } from '../../core/options/definitions.js';
import type { FileEndpoint } from './file-endpoint.js';
import { recover } from './sets/recovery.js';
import { below, setPathOf, splitBefore } from './sets/set-path.js';

/**
 * Completes the interrupted publishes in a set's base path, and returns how many there were. The user runs it when no
 * other run is active there, so it does not check whether their owners are alive.
 */
export async function finalizeSet(
  endpoint: FileEndpoint,
  options: FileTargetOptions & StoreOptions,
  context: StoreContext,
): Promise<number> {
  const store = await endpoint.store(options);
  if (!isFolderStore(store)) throw new WindlassError('USAGE', 'a stream holds no set of files');
  const base = setPathOf(endpoint, options, 'target')?.base ?? endpoint.path.replace(/(?<=.)\/+$/, '');
  const entries = await store.list(base, { depth: 1 }, context);
  return recover(
    { store, root: endpoint.root, base },
    entries,
    (name) => ownerOf(name) === 'this process',
    context,
  );
}

/** Removes the temporary files that killed runs left for one file. */
export async function removeLeftovers(
  endpoint: FileEndpoint,
  options: StoreOptions,
  context: StoreContext,
): Promise<void> {
  const store = await endpoint.store(options);
  if (!isFolderStore(store)) return;
  const { base } = splitBefore(endpoint.path, endpoint.path.length);
  const entries = await store.list(base, { depth: 1 }, context);
  const left = entries
    .map(({ name }) => name)
    .filter(leftoverTest(endpoint.path))
    .map((name) => below(base, name));
  if (left.length > 0) await store.removeEach(left, context);
}
