import { crc32 } from 'node:zlib';
import type { Context } from '../../core/contracts/context.js';
import type { Batch } from '../../core/batch.js';
import { type OrderKind, orderKindOf } from '../../core/ordinal.js';
import type { TargetColumn } from '../../core/target-column.js';
import type { TableTargetOptions } from '../../core/options/definitions.js';
import { connectTo, type TableEndpoint } from '../../endpoints/tables/table-endpoint.js';
import { ColumnValues } from './column-values.js';
import { keyText } from './missing-rows.js';
import type { Window } from './window.js';

/** Of a larger window, only this many rows are compared. */
const MAX_ROWS = 200_000;

type KeyColumns = readonly (readonly [number, OrderKind])[];

/**
 * The rows that a load without a key will delete. A file of one day's rows may have as many at the target's last value
 * as the target has, and yet other ones, so they are compared by their contents.
 */
export class ReplacedRows {
  /** How many rows have each checksum. */
  private readonly expected = new Map<number, number>();

  private constructor(private readonly keyColumns: KeyColumns) {}

  /** `written` are the columns of the load's batches. Only numbers, times and text are compared. */
  static async read(
    endpoint: TableEndpoint,
    { values, range }: Window,
    written: readonly TargetColumn[],
    options: TableTargetOptions,
    context: Context,
  ): Promise<ReplacedRows> {
    const keyColumns = written.flatMap(({ type }, at) => {
      const kind = orderKindOf(type);
      return kind ? [[at, kind] as const] : [];
    });
    const replaced = new ReplacedRows(keyColumns);
    const stored = keyColumns.map(([, kind], at) => [at + 1, kind] as const);
    const database = await connectTo(endpoint, 'write', options, context);
    try {
      const window = new ColumnValues({ ...values.at, database }).only('>=', range?.start);
      let rows = 0;
      for await (const batch of window.ascending(keyColumns.map(([at]) => written[at]!))) {
        for (let row = 0; row < batch.rows; row++) replaced.add(crc32(keyText(batch, row, stored)), 1);
        if ((rows += batch.rows) >= MAX_ROWS) break;
      }
    } finally {
      await database.close();
    }
    return replaced;
  }

  get areAllReturned(): boolean {
    return this.expected.size === 0;
  }

  see(batch: Batch, row: number): void {
    if (!this.areAllReturned) this.add(crc32(keyText(batch, row, this.keyColumns)), -1);
  }

  private add(checksum: number, rows: number): void {
    const total = (this.expected.get(checksum) ?? 0) + rows;
    if (total > 0) this.expected.set(checksum, total);
    else this.expected.delete(checksum);
  }
}
