import { crc32 } from 'node:zlib';
import type { Batch } from '../../core/batch.js';
import { type OrderKind, orderKindOf, ordinalOf } from '../../core/ordinal.js';
import type { Column } from '../../core/types.js';

/** The rows that have one value. */
interface Group {
  readonly value: string;
  readonly ordinal: string;
  rows: number;
  /** Of their keys, in whatever order they come. */
  checksum: number;
}

/**
 * The least value at which `wanted` has a row that `present` lacks. Both have `columns`, which are the value and the key if
 * there is one, and come in the order of the value. Only the values that `isCompared` accepts, by their ordinal, are compared.
 */
export async function leastMissing(
  wanted: AsyncIterable<Batch>,
  present: AsyncIterable<Batch>,
  columns: readonly Column[],
  isCompared: (ordinal: string) => boolean = () => true,
): Promise<string | undefined> {
  const others = groupsOf(present, columns);
  let other = await others.next();
  let least: Group | undefined;
  for await (const group of groupsOf(wanted, columns)) {
    while (!other.done && other.value.ordinal < group.ordinal) other = await others.next();
    const match = other.value?.ordinal === group.ordinal ? other.value : undefined;
    const isPresent = match && match.rows >= group.rows && match.checksum === group.checksum;
    // Where clocks go back, converted times do not come in order.
    if (!isPresent && isCompared(group.ordinal) && (!least || group.ordinal < least.ordinal)) least = group;
  }
  while (!other.done) other = await others.next();
  return least?.value;
}

async function* groupsOf(
  batches: AsyncIterable<Batch>,
  columns: readonly Column[],
): AsyncGenerator<Group, undefined> {
  const [kind, ...keyKinds] = columns.map(({ type }) => orderKindOf(type) ?? 'text');
  const keyColumns = keyKinds.map((each, at) => [at + 1, each] as const);
  let group: Group | undefined;
  for await (const batch of batches) {
    for (let row = 0; row < batch.rows; row++) {
      const at = 2 * row * batch.width;
      const value = batch.text(at);
      if (value === null) continue;
      const ordinal = value === group?.value ? group.ordinal : ordinalOf(kind!, value);
      if (ordinal !== group?.ordinal) {
        if (group) yield group;
        group = { value, ordinal, rows: 0, checksum: 0 };
      }
      group.rows++;
      if (keyColumns.length === 0) continue;
      group.checksum = (group.checksum + crc32(keyText(batch, row, keyColumns))) >>> 0;
    }
  }
  if (group) yield group;
}

/** Equal for two rows with the same key. `keyColumns` are the index and the kind of each of its columns. */
export function keyText(
  batch: Batch,
  row: number,
  keyColumns: readonly (readonly [number, OrderKind])[],
): string {
  // A fixed-width column pads its text.
  const parts = keyColumns.map(([index, kind]) => {
    const text = batch.text(2 * (row * batch.width + index))?.trimEnd();
    return text && ordinalOf(kind, text);
  });
  return JSON.stringify(parts);
}
