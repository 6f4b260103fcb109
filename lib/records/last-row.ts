import type { Batch } from '../core/batch.js';
import type { BatchBuilder } from '../core/batch-builder.js';
import type { Column, Value } from '../core/types.js';
import { viewOf } from '../core/words.js';

/** The values of the row that last became a record. One that comes back unchanged is copied from its cell, not formatted again. */
export class LastRow {
  readonly names: readonly string[];
  readonly values: Value[];
  private batch: Batch | undefined;
  private view!: DataView;
  private first = 0;

  constructor(columns: readonly Pick<Column, 'name'>[]) {
    this.names = columns.map(({ name }) => name);
    this.values = columns.map(() => null);
  }

  moveTo(batch: Batch, row: number): void {
    if (batch !== this.batch) this.view = viewOf((this.batch = batch).bytes);
    this.first = 2 * row * batch.width;
  }

  /** Adds the column's cell if it has this value, and tells whether it has. */
  copyIfSame(column: number, value: unknown, builder: BatchBuilder): boolean {
    // A Buffer may have been changed in place.
    if (column < 0 || typeof value === 'object' || !Object.is(value, this.values[column])) return false;
    const { cells } = this.batch!;
    const at = this.first + 2 * column;
    builder.addBytes(this.view, cells[at]!, cells[at + 1]!);
    return true;
  }
}
