import type { Batch } from '../../core/batch.js';
import { quoted, WindlassError } from '../../core/errors.js';
import { columnIndexes } from '../../core/names.js';
import { advice } from '../../core/options/advice.js';
import { type OrderKind, orderKindOf, ordinalOf } from '../../core/ordinal.js';
import type { Column } from '../../core/types.js';
import type { ColumnValues } from './column-values.js';
import { keyText } from './missing-rows.js';

/** More are not kept in memory, and then no row is compared. */
const MAX_ROWS = 200_000;

/** Whether the target lacks a row of a batch, given the ordinal of its value. */
export type IsLate = (batch: Batch, row: number, ordinal: string) => boolean;

/** The target's latest rows, for a source that cannot be asked for its own, such as a file. */
export class RecentRows {
  /** For each key, the ordinal of its value. */
  private readonly values = new Map<string, string>();
  /** Without a key, how many rows have each ordinal. */
  private readonly counts = new Map<string, number>();
  private readonly from: string;

  private constructor(
    private readonly target: ColumnValues,
    private readonly key: readonly Column[],
    from: string,
  ) {
    this.from = ordinalOf(orderKindOf(target.at.column.type)!, from);
  }

  static async read(
    target: ColumnValues,
    key: readonly Column[],
    from: string,
  ): Promise<RecentRows | undefined> {
    const recent = new RecentRows(target, key, from);
    const kind = orderKindOf(target.at.column.type)!;
    const keyColumns = keyColumnsOf(key, (at) => at + 1);
    let rows = 0;
    for await (const batch of target.only('>=', from).ascending(key)) {
      if ((rows += batch.rows) > MAX_ROWS) return undefined;
      for (let row = 0; row < batch.rows; row++) {
        const ordinal = ordinalOf(kind, batch.text(2 * row * batch.width) ?? from);
        if (key.length > 0) recent.values.set(keyText(batch, row, keyColumns), ordinal);
        else recent.counts.set(ordinal, (recent.counts.get(ordinal) ?? 0) + 1);
      }
    }
    return recent;
  }

  /** The test for batches that have these columns, or nothing if they lack a part of the key. */
  testFor(written: readonly string[]): IsLate | undefined {
    const { key, values, from } = this;
    const indexes = columnIndexes(
      key.map(({ name }) => name),
      written,
    );
    if (indexes.some((index) => index < 0)) return undefined;
    const keyColumns = keyColumnsOf(key, (at) => indexes[at]!);
    return (batch, row, ordinal) => {
      if (ordinal < from) return false;
      if (key.length === 0) return this.lacksValue(ordinal);
      const recent = values.get(keyText(batch, row, keyColumns));
      return recent === undefined || recent < ordinal;
    };
  }

  private lacksValue(ordinal: string): boolean {
    const left = this.counts.get(ordinal);
    if (left === undefined) return true;
    if (left === 0) {
      const { label, column } = this.target.at;
      const message = `${label} has no key, so it cannot be told which of the rows with one earlier ${quoted(column.name)} is new; ${advice('out', 'key', ['NAME'])}, or ${advice('transfer', 'lookBack', 'DISTANCE')} to replace the rows that far back`;
      throw new WindlassError('UNSAFE', message);
    }
    this.counts.set(ordinal, left - 1);
    return false;
  }
}

function keyColumnsOf(key: readonly Column[], indexOf: (at: number) => number): [number, OrderKind][] {
  return key.map(({ type }, at) => [indexOf(at), orderKindOf(type) ?? 'text']);
}
