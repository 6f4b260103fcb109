import type { TableColumn } from '../../../lib/core/contracts/table.js';
import { ZERO } from '../../../lib/core/ascii.js';
import { backQuoted } from './names.js';
import type { CellRewriter } from './time-zone.js';
import type { Session } from './session.js';

// BOOLEAN is another name for tinyint(1), which holds -128 to 127. Only its values tell a boolean from a number.

export function isTinyintBoolean({ type, storage }: TableColumn): boolean {
  return type === 'BOOLEAN' && storage !== 'bit';
}

/** Retypes a tinyint(1) column as the number that it is to the server. Any other column is unchanged. */
export function asNumber<Column extends TableColumn>(column: Column): Column {
  return isTinyintBoolean(column)
    ? { ...column, type: 'BYTE', range: [-128n, 127n], takesBooleans: true }
    : column;
}

/** The columns of a query, with BYTE for each tinyint(1) that holds anything but 0 or 1 in the first `rows`. */
export async function verifyBooleans(
  session: Session,
  sql: string,
  columns: readonly TableColumn[],
  rows: number | undefined,
): Promise<readonly TableColumn[]> {
  const sample = rows === undefined ? sql : `SELECT * FROM (${sql}\n) AS whole LIMIT ${rows}`;
  let flags = columns.filter(isTinyintBoolean);
  while (flags.length > 0) {
    const tests = flags.map(({ name }) => `(${backQuoted(name)} < 0 OR ${backQuoted(name)} > 1)`);
    const [found] = await session.rows<(number | null)[]>(
      `SELECT ${tests.join(', ')} FROM (${sample}\n) AS query WHERE ${tests.join(' OR ')} LIMIT 1`,
    );
    if (!found?.includes(1)) break;
    flags = flags.filter((_, at) => found[at] !== 1);
  }
  return columns.map((column) => (flags.includes(column) ? column : asNumber(column)));
}

/** Refuses any value but 0 and 1 as a wrong guess, so that the engine starts again and checks every row. */
export function refuseNonBooleans(column: string): CellRewriter {
  return (batch, at) => {
    const start = batch.cells[at]!;
    if (batch.cells[at + 1] === start + 1 && batch.bytes[start]! <= ZERO + 1) return;
    batch.refuse(Math.floor(at / (2 * batch.width)), {
      code: 'BAD_VALUE',
      column,
      value: batch.text(at)!,
      reason: 'is not a BOOLEAN, as the first rows of this tinyint(1) were',
      misguessed: true,
    });
  };
}
