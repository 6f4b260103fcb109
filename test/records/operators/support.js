import { pipeline } from 'node:stream/promises';
import { copy, read, write } from 'windlass';

/**
 * The two ways to run operators between locations. Each resolves to the summary. `out` has the target's options, and
 * `rejects` goes where that way takes it.
 */
export const WAYS = {
  'in a transfer': (source, operators, target, { out, ...options } = {}) =>
    copy(source, target, { transform: operators, out, ...options }),

  async 'in a pipeline'(source, operators, target, { out, ...options } = {}) {
    const writer = write(target, { model: operators.at(-1).describe(), ...out, ...options });
    await pipeline(read(source), ...operators, writer).finally(() => writer.result);
    return writer.result;
  },
};
