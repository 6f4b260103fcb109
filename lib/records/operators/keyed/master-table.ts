import type { Row } from '../../../core/types.js';
import { copied, withPositionOf } from '../../position.js';
import { blankOf } from './fields.js';
import { failureAt, type Key } from './key.js';
import { type Memory, OBJECT, SLOT } from './memory.js';

/** The master's record, or records, for each encoded key. */
export type MasterTable = Map<string, Row | Row[]>;

/** The size of a small array. V8 reserves 16 more slots whenever one grows. */
const LIST = 2 * OBJECT + 19 * SLOT;

const PRESENT: Row = {};

/** Loads the master. It stores whole records if `whole`, else the columns that `needs` names, else only the keys. */
export async function tableOf(
  records: AsyncIterable<Row>,
  keyOf: (record: Row) => Key,
  memory: Memory,
  needs: ((record: Row) => readonly string[]) | undefined,
  whole: boolean,
): Promise<MasterTable> {
  const table: MasterTable = new Map();
  let blank = {};
  let blankNames: readonly string[] = [];

  function part(record: Row, names: readonly string[]): Row {
    if (names !== blankNames) blank = blankOf((blankNames = names));
    const made: Row = copied(blank);
    for (const name of names) made[name] = record[name] ?? null;
    return withPositionOf(made, record);
  }

  for await (const record of records) {
    const key = keyOf(record);
    const names = needs?.(record);
    const code = key.code(record);
    if (typeof code !== 'string') throw failureAt(record, code);
    if (key.hasNull(record)) continue;
    // Frozen, so that no `select` changes what later records are joined to.
    const held = whole
      ? Object.freeze(memory.hold(record))
      : names
        ? memory.hold(part(record, names))
        : PRESENT;
    const before = table.get(code);
    if (!before) {
      memory.addKey(code, table.size, record);
      table.set(code, held);
    } else if (Array.isArray(before)) {
      memory.add(2 * SLOT, record);
      before.push(held);
    } else if (held !== PRESENT) {
      memory.add(LIST, record);
      table.set(code, [before, held]);
    }
  }
  return table;
}
