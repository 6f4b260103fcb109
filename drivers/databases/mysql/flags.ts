import type { TableColumn } from '../../../lib/core/contracts/table.js';
import { ZERO } from '../../../lib/core/ascii.js';
import { backQuoted } from './names.js';
import type { Respell } from './offset.js';
import type { Session } from './session.js';

// BOOLEAN is another name for tinyint(1), which holds -128 to 127. Only its values tell a flag from a number.

export function isFlag({ type, storage }: TableColumn): boolean {
  return type === 'BOOLEAN' && storage !== 'bit';
}

/** A flag as the number that it is to the server. Any other column stays as it is. */
export function asNumber<Column extends TableColumn>(column: Column): Column {
  return isFlag(column) ? { ...column, type: 'BYTE', range: [-128n, 127n], takesBooleans: true } : column;
}

/** The columns of a query, where each flag that holds another number than 0 or 1 in the first `rows` is a BYTE. */
export async function withTrueFlags(
  session: Session,
  sql: string,
  columns: readonly TableColumn[],
  rows: number | undefined,
): Promise<readonly TableColumn[]> {
  const sample = rows === undefined ? sql : `SELECT * FROM (${sql}\n) AS whole LIMIT ${rows}`;
  let flags = columns.filter(isFlag);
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

/** Marks a number in a column that was taken for a flag, so that the engine looks at every row and starts again. */
export function markNumbers(column: string): Respell {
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
