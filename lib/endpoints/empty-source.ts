import type { Source } from '../core/contracts/source.js';
import type { Origin } from '../core/fault.js';

async function* noBatches(): AsyncGenerator<never> {}

/** A source that is meant to have no rows. */
export function emptySource(origin: Origin): Source {
  return {
    origin,
    columns: [],
    emptyByDesign: true,
    rereadable: true,
    batches: noBatches(),
    close: async () => {},
  };
}
