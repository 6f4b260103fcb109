import { ZERO } from '../../../lib/core/ascii.js';
import type { Batch } from '../../../lib/core/batch.js';
import type { TableColumn } from '../../../lib/core/contracts/table.js';
import { floatValue } from '../../../lib/core/floats/read.js';
import { MAX_FLOAT_BYTES, writeDouble } from '../../../lib/core/floats/write.js';
import { isTrue } from '../../../lib/core/numbers.js';
import type { TypeName } from '../../../lib/core/types.js';
import { membersOf, needsNumbers, numberOf } from './enums.js';
import { type CellRewriter, removeOffset } from './time-zone.js';

const LETTER_E = 0x65;

/** The server rounds text to a double and then to a FLOAT. For text this short, that equals rounding once. */
const MOST_PLAIN_BYTES = 14;

function isShortAndPlain(bytes: Buffer, start: number, end: number): boolean {
  if (end - start > MOST_PLAIN_BYTES) return false;
  for (let at = Math.max(start, end - 4); at < end; at++) if (bytes[at] === LETTER_E) return false;
  return true;
}

const REWRITERS: Partial<Record<TypeName, CellRewriter>> = {
  BOOLEAN(batch, at) {
    batch.reserve(1)[batch.used] = ZERO + Number(isTrue(batch.cells[at]!, batch.cells[at + 1]!));
    batch.claim(at, batch.used + 1);
  },
  // The server reads a double first, so the shortest digits of a few floats would be out of range, or rounded twice.
  FLOAT(batch, at) {
    if (isShortAndPlain(batch.bytes, batch.cells[at]!, batch.cells[at + 1]!)) return;
    const value = floatValue(batch.bytes, batch.cells[at]!, batch.cells[at + 1]!);
    batch.claim(at, writeDouble(batch.reserve(MAX_FLOAT_BYTES), batch.used, value));
  },
  // One that is not a TIMESTAMP is stored in UTC.
  TIMESTAMPTZ: removeOffset(0),
  // Only the hexadecimal digits are sent.
  BINARY: ({ cells }, at) => (cells[at]! += 2),
};

/** Converts a batch to the text that the server reads. The original is unchanged, so it can be sent again. */
export function batchEncoder(columns: readonly TableColumn[], offset: number): (batch: Batch) => Batch {
  const rewriters = columns.flatMap(({ type, storage }, index) => {
    const rewrite = storage === 'timestamp' ? removeOffset(offset) : REWRITERS[type];
    return rewrite ? [{ index, rewrite }] : [];
  });
  return (original) => {
    const batch = rewriters.length > 0 ? original.withOwnCells() : original;
    for (const { index, rewrite } of rewriters) batch.eachCell(index, rewrite);
    return batch;
  };
}

/** For a column that is not sent as its own text: wraps the sent text in the SQL that decodes it. */
export function sqlDecoder({
  type,
  storage,
  declaration,
}: TableColumn): ((text: string) => string) | undefined {
  if (type === 'BINARY') return (text) => `unhex(${text})`;
  if (storage === 'bit') return (text) => `CAST(conv(${text}, 2, 10) AS UNSIGNED)`;
  const members = membersOf(declaration);
  return needsNumbers(members) ? (text) => numberOf(text, members, storage === 'set') : undefined;
}
