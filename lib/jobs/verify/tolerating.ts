import type { Context } from '../../core/contracts/context.js';
import { Batch } from '../../core/batch.js';
import { type Fault, faultError } from '../../core/fault.js';

class TolerantBatch extends Batch {
  tolerates!: (row: number, fault: Fault) => boolean;

  override refuse(row: number, fault: Fault): void {
    if (!this.tolerates(row, fault)) super.refuse(row, fault);
  }
}

/**
 * For columns that are read by a type which nobody declared for them. A value that is not of it is no fault: it
 * stays as it is, and so differs. The first in each column is told, since an option may be all that it lacks.
 */
export function tolerating(columns: readonly string[], context: Context): (batch: Batch) => Batch {
  const tolerated = new Set<string | undefined>(columns);
  const told = new Set<string | undefined>();
  return (given) => {
    const batch = new TolerantBatch(given);
    batch.tolerates = (row, fault) => {
      if (!tolerated.has(fault.column)) return false;
      if (told.size < told.add(fault.column).size) {
        const { message } = faultError(batch.origin, batch.lines[row]!, fault);
        context.warn(`${message}; such values were compared as text`);
      }
      return true;
    };
    return batch;
  };
}
