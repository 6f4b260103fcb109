import type { TableColumn } from '../../../lib/core/contracts/table.js';
import { ZERO } from '../../../lib/core/ascii.js';
import type { Batch } from '../../../lib/core/batch.js';
import { doubleText, floatValue, isTrue } from '../../../lib/core/numbers.js';
import type { TypeName } from '../../../lib/core/types.js';
import { membersOf, needsNumbers, numberOf } from './members.js';
import { removeOffset, type Respell } from './offset.js';

const RESPELLINGS: Partial<Record<TypeName, Respell>> = {
  BOOLEAN(batch, at) {
    batch.reserve(1)[batch.used] = ZERO + Number(isTrue(batch.cells[at]!, batch.cells[at + 1]!));
    batch.claim(at, batch.used + 1);
  },
  // The server reads a double first, so the shortest digits of the largest FLOAT would be out of range.
  FLOAT: (batch, at) =>
    batch.rewrite(at, doubleText(floatValue(batch.bytes, batch.cells[at]!, batch.cells[at + 1]!))),
  // One that is not a TIMESTAMP is stored in UTC.
  TIMESTAMPTZ: removeOffset(0),
  // Only the hexadecimal digits are sent.
  BINARY: ({ cells }, at) => (cells[at]! += 2),
};

/** Gives a batch in the text that the server reads, and leaves the original fit to be sent again. */
export function inServerSpelling(columns: readonly TableColumn[], offset: number): (batch: Batch) => Batch {
  const respellings = columns.flatMap(({ type, storage }, index) => {
    const respell = storage === 'timestamp' ? removeOffset(offset) : RESPELLINGS[type];
    return respell ? [{ index, respell }] : [];
  });
  return (original) => {
    const batch = respellings.length > 0 ? original.withOwnCells() : original;
    for (const { index, respell } of respellings) batch.eachCell(index, respell);
    return batch;
  };
}

/** The SQL that makes a column's value of the text that was sent, if that is not the value itself. */
export function decoding({
  type,
  storage,
  declaration,
}: TableColumn): ((text: string) => string) | undefined {
  if (type === 'BINARY') return (text) => `unhex(${text})`;
  if (storage === 'bit') return (text) => `CAST(conv(${text}, 2, 10) AS UNSIGNED)`;
  const members = membersOf(declaration);
  return needsNumbers(members) ? (text) => numberOf(text, members, storage === 'set') : undefined;
}
