import { types } from 'pg';
import { type Batch, NULL } from '../../../lib/core/batch.js';
import type { TableColumn } from '../../../lib/core/contracts/table.js';
import { doubleValue, floatValue } from '../../../lib/core/floats/read.js';
import { writeLong } from '../../../lib/core/int64.js';
import { integerValue, isTrue } from '../../../lib/core/numbers.js';
import { Scratch } from '../../../lib/core/scratch.js';
import { copyWords, viewOf } from '../../../lib/core/words.js';
import { writeDate, writeHex, writeNumeric, writeTime, writeTimestamp } from './binary-values.js';

export const BINARY_HEADER = Buffer.from('PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0', 'latin1');
export const BINARY_TRAILER = Buffer.of(0xff, 0xff);

const enum BinaryFormat {
  Text,
  Jsonb,
  Boolean,
  Int16,
  Int32,
  Int64,
  Float32,
  Float64,
  Numeric,
  Date,
  Time,
  Timestamp,
  Uuid,
  Bytes,
}

const FORMATS = new Map([
  ['text', BinaryFormat.Text],
  ['varchar', BinaryFormat.Text],
  ['bpchar', BinaryFormat.Text],
  ['enum', BinaryFormat.Text],
  ['json', BinaryFormat.Text],
  ['jsonb', BinaryFormat.Jsonb],
  ['bool', BinaryFormat.Boolean],
  ['int2', BinaryFormat.Int16],
  ['int4', BinaryFormat.Int32],
  ['int8', BinaryFormat.Int64],
  ['float4', BinaryFormat.Float32],
  ['float8', BinaryFormat.Float64],
  ['numeric', BinaryFormat.Numeric],
  ['date', BinaryFormat.Date],
  ['time', BinaryFormat.Time],
  ['timestamp', BinaryFormat.Timestamp],
  ['timestamptz', BinaryFormat.Timestamp],
  ['uuid', BinaryFormat.Uuid],
  ['bytea', BinaryFormat.Bytes],
]);

/** The most bytes by which a binary value, with its length, can exceed its text. */
const MOST_EXTRA_BYTES = 16;
const JSONB_VERSION = 1;
const ARRAY_HEADER_BYTES = 20;

/** Writes batches as the tuples of a binary COPY, if every column has a binary form here. */
export function binaryWriter(columns: readonly TableColumn[]): ((batch: Batch) => Buffer) | undefined {
  if (!columns.every(({ storage }) => FORMATS.has(storage))) return undefined;
  const formats = columns.map(({ storage }) => FORMATS.get(storage)!);
  const scratch = new Scratch();
  return (batch) => {
    scratch.reserve(batch.used + batch.rows * (2 + MOST_EXTRA_BYTES * batch.width));
    return scratch.take(writeTuples(batch, formats, scratch.view));
  };
}

/** Writes each column of a batch as a binary array, if every one has a binary form and a built-in type. */
export function arraysWriter(columns: readonly TableColumn[]): ((batch: Batch) => Buffer[]) | undefined {
  const builtIn: Record<string, number | undefined> = { ...types.builtins };
  const ids = columns.map(({ storage }) =>
    FORMATS.has(storage) ? builtIn[storage.toUpperCase()] : undefined,
  );
  if (ids.includes(undefined)) return undefined;
  const scratch = new Scratch();
  return (batch) => {
    const { view } = scratch.reserve(ARRAY_HEADER_BYTES + batch.used + batch.rows * MOST_EXTRA_BYTES);
    return columns.map(({ storage }, column) => {
      // One dimension that may have NULLs, the type of the elements, their number and the index of the first.
      [1, 1, ids[column]!, batch.rows, 1].forEach((word, at) => view.setInt32(4 * at, word));
      return scratch.take(writeTuples(batch.project([column]), [FORMATS.get(storage)!], view, true));
    });
  };
}

/** The elements of an array are like the cells of tuples, but follow a header and have no counts between them. */
function writeTuples(
  { bytes, cells, rows, width }: Batch,
  formats: readonly BinaryFormat[],
  out: DataView,
  isArray = false,
): number {
  const source = viewOf(bytes);
  const countBytes = isArray ? 0 : 2;
  let next = isArray ? ARRAY_HEADER_BYTES : 0;
  for (let row = 0, cell = 0; row < rows; row++) {
    out.setInt16(next, width);
    next += countBytes;
    for (let column = 0; column < width; column++, cell += 2) {
      const start = cells[cell]!;
      const end = cells[cell + 1]!;
      const at = next + 4;
      if (start === NULL) {
        out.setInt32(next, -1);
        next = at;
        continue;
      }
      let length = 8;
      switch (formats[column]!) {
        case BinaryFormat.Text:
          copyWords(source, start, end, out, at);
          length = end - start;
          break;
        case BinaryFormat.Jsonb:
          out.setUint8(at, JSONB_VERSION);
          copyWords(source, start, end, out, at + 1);
          length = end - start + 1;
          break;
        case BinaryFormat.Boolean:
          out.setUint8(at, isTrue(start, end) ? 1 : 0);
          length = 1;
          break;
        case BinaryFormat.Int16:
          out.setInt16(at, integerValue(bytes, start, end));
          length = 2;
          break;
        case BinaryFormat.Int32:
          out.setInt32(at, integerValue(bytes, start, end));
          length = 4;
          break;
        case BinaryFormat.Int64:
          writeLong(bytes, start, end, out, at);
          break;
        case BinaryFormat.Float32:
          out.setFloat32(at, floatValue(bytes, start, end));
          length = 4;
          break;
        case BinaryFormat.Float64:
          out.setFloat64(at, doubleValue(bytes, start, end));
          break;
        case BinaryFormat.Numeric:
          length = writeNumeric(bytes, start, end, out, at);
          break;
        case BinaryFormat.Date:
          writeDate(bytes, start, end, out, at);
          length = 4;
          break;
        case BinaryFormat.Time:
          writeTime(bytes, start, end, out, at);
          break;
        case BinaryFormat.Timestamp:
          writeTimestamp(bytes, start, end, out, at);
          break;
        case BinaryFormat.Uuid:
          length = writeHex(bytes, start, end, out, at);
          break;
        case BinaryFormat.Bytes:
          length = writeHex(bytes, start + 2, end, out, at);
      }
      out.setInt32(next, length);
      next = at + length;
    }
  }
  return next;
}
