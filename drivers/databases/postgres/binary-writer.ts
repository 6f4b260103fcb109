import { types } from 'pg';
import type { Batch } from '../../../lib/core/batch.js';
import type { TableColumn } from '../../../lib/core/contracts/table.js';
import { areas, asInt32s, kernelFunction } from '../../../lib/core/kernel.js';
import { binaryFormatsOf } from './binary-formats.js';

/** The most bytes by which a binary value, with its length, can exceed its text. */
const MOST_EXTRA_BYTES = 16;

const writeTuples = kernelFunction('writeTuples');

/** Writes batches as the tuples of a binary COPY, if every column has a binary form here. */
export function binaryWriter(columns: readonly TableColumn[]): ((batch: Batch) => Buffer) | undefined {
  const formats = binaryFormatsOf(columns);
  return formats && ((batch) => Buffer.from(encode(batch, formats, true)));
}

/** Writes each column of a batch as a binary array, if every one has a binary form and a built-in type. */
export function arraysWriter(columns: readonly TableColumn[]): ((batch: Batch) => Buffer[]) | undefined {
  const builtIn: Record<string, number | undefined> = { ...types.builtins };
  const formats = binaryFormatsOf(columns);
  const ids = columns.map(({ storage }) => builtIn[storage.toUpperCase()]);
  if (!formats || ids.includes(undefined)) return undefined;
  return (batch) =>
    ids.map((id, column) => {
      // One dimension that may have NULLs, the type of the elements, their number and the index of the first.
      const header = Buffer.from(Int32Array.of(1, 1, id!, batch.rows, 1).buffer).swap32();
      return Buffer.concat([header, encode(batch.project([column]), formats.subarray(column), false)]);
    });
}

/** The result is in the kernels' memory. */
function encode(batch: Batch, formats: Uint8Array, hasCounts: boolean): Buffer {
  const { rows, width, used } = batch;
  const most = used + rows * (2 + MOST_EXTRA_BYTES * width);
  const [text, cells, codes, out] = areas(used, 8 * rows * width, formats.length, most);
  batch.bytes.copy(text);
  asInt32s(cells).set(batch.cells.subarray(0, 2 * rows * width));
  codes.set(formats);
  const end = writeTuples(
    text.byteOffset,
    cells.byteOffset,
    rows,
    width,
    codes.byteOffset,
    Number(hasCounts),
    out.byteOffset,
  );
  return out.subarray(0, end - out.byteOffset);
}
