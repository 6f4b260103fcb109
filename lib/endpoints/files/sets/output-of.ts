import type { Context } from '../../../core/contracts/context.js';
import { holdsFolders, type PendingFile } from '../../../core/contracts/file-store.js';
import { WindlassError } from '../../../core/errors.js';
import type { FileTargetOptions, StoreOptions } from '../../../core/options/definitions.js';
import type { FileEndpoint } from '../file-endpoint.js';
import { InputPattern } from './input-pattern.js';
import type { Output } from './output.js';
import { type SetPath, splitBefore } from './set-path.js';
import { StagedSet } from './staged-set.js';

/** Refuses bad options at once. Opening changes nothing. */
export function outputOf(
  end: FileEndpoint,
  set: SetPath | undefined,
  options: FileTargetOptions & StoreOptions,
): (context: Context) => Promise<Output> {
  const { deletePatterns, allowEmpty = false } = options;
  const deletes = new InputPattern(...[deletePatterns ?? []].flat());

  return async (context) => {
    const store = await end.store(options);
    if (!set && !deletePatterns) return oneFile(await store.create(end.path, context));
    if (!holdsFolders(store)) throw new WindlassError('USAGE', 'a stream takes no deletePatterns');
    const { base, pattern } = set ?? splitBefore(end.path, end.path.length);
    const staged = new StagedSet(
      { store, root: end.root, base },
      { pattern, deletes, allowEmpty, isOneFile: !set },
      context,
    );
    await staged.look();
    return staged;
  };
}

function oneFile(file: PendingFile): Output {
  return {
    atomic: file.atomic,
    async write(files) {
      for await (const { chunks } of files) await file.write(chunks);
    },
    publish: () => file.publish(),
    discard: () => file.discard(),
    refusalOf: () => undefined,
  };
}
