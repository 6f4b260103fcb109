import { realpath } from 'node:fs/promises';
import { copyBytes, writeDigits } from '../../core/ascii.js';
import type { Batch } from '../../core/batch.js';
import type { Layout } from './layout.js';

const MAX_INT = 2 ** 31 - 1;
const MAX_INT_DIGITS = 10;

/**
 * Returns a function that adds the columns that are not stored in the file, such as line numbers. Batches must come in
 * order.
 */
export async function withAbsentColumns(
  { kind, columns, fields }: Layout,
  path: string,
): Promise<(batch: Batch) => Batch> {
  const places = new Map(fields.map((field, at) => [field, at]));
  const indexes = columns.map((column) => places.get(column) ?? -1);
  const roles = columns.map((column) => column[kind]?.role);
  // A stream has no name, and a pipe may have no real path.
  const fileName =
    path && roles.includes('fileName') ? Buffer.from(await realpath(path).catch(() => path)) : undefined;
  let records = 0;

  return (narrow) => {
    const batch = narrow.project(indexes);
    roles.forEach((role, column) => {
      if (!role || role === 'ignore') return;
      for (let row = 0, at = 2 * column; row < batch.rows; row++, at += 2 * batch.width) {
        if (role !== 'fileName')
          setNumber(batch, at, role === 'lineNumber' ? batch.lines[row]! : records + row + 1);
        else if (fileName) setBytes(batch, at, fileName);
      }
    });
    records += batch.rows;
    return batch;
  };
}

function setNumber(batch: Batch, at: number, value: number): void {
  if (value > MAX_INT) batch.rewrite(at, String(value));
  else batch.claim(at, writeDigits(batch.reserve(MAX_INT_DIGITS), batch.used, value, 1));
}

/** Each cell gets its own copy, because writers size their output by the bytes that a batch uses. */
function setBytes(batch: Batch, at: number, text: Buffer): void {
  batch.claim(at, copyBytes(text, 0, text.length, batch.reserve(text.length), batch.used));
}
