import { types } from 'pg';
import type { Batch } from '../../../lib/core/batch.js';
import type { TableColumn } from '../../../lib/core/contracts/table.js';
import { BinaryFormat } from '../../../lib/core/kernel-codes.js';
import { areas, asInt32s, kernelFunction } from '../../../lib/core/kernel.js';
import { withoutLongCells } from '../../../lib/core/long-cells.js';
import { binaryFormatsOf, FORMATS_WITH_ARRAYS } from './binary-formats.js';
import { canBeLong, withLongValues } from './long-values.js';

/** The most bytes by which a binary value, with its length, can exceed its text. */
const MOST_EXTRA_BYTES = 24;

/** An element such as `1,` may become a length and eight bytes. */
const MOST_ARRAY_GROWTH = 6;
const MAX_BYTES_WITH_ARRAYS = 8 << 20;

const writeTuples = kernelFunction('writeTuples');

/** Returns the tuples of a binary COPY, or undefined if the batch has an array that must be sent as text. */
export type BinaryWriter = (batch: Batch) => Buffer | undefined;

/** Returns undefined unless every column has a binary form here. */
export function binaryWriter(
  columns: readonly TableColumn[],
  takesArrays: boolean,
): BinaryWriter | undefined {
  const formats = binaryFormatsOf(columns, takesArrays ? FORMATS_WITH_ARRAYS : undefined);
  if (!formats) return undefined;
  return (batch) => {
    const parts = withoutLongCells(batch, null, (_, column) => canBeLong(formats[column]!));
    const tuples = encode(parts?.rest ?? batch, formats, true);
    return tuples && (parts ? withLongValues(tuples, parts, formats) : Buffer.from(tuples));
  };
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
      return Buffer.concat([header, encode(batch.project([column]), formats.slice(column), false)!]);
    });
}

/** The result is in the kernels' memory. */
function encode(batch: Batch, formats: readonly BinaryFormat[], hasCounts: boolean): Buffer | undefined {
  const { rows, width, used } = batch;
  const hasArrays = formats.some((format) => format >= BinaryFormat.Array);
  if (hasArrays && used > MAX_BYTES_WITH_ARRAYS) return undefined;
  const most = (hasArrays ? MOST_ARRAY_GROWTH : 1) * used + rows * (2 + MOST_EXTRA_BYTES * width);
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
  return end === 0 ? undefined : out.subarray(0, end - out.byteOffset);
}
