import { types } from 'pg';
import type { TableColumn } from '../../../lib/core/contracts/table.js';
import { type Batch, NULL } from '../../../lib/core/batch.js';
import { doubleValue, floatValue, integerValue, isTrue } from '../../../lib/core/numbers.js';
import { writeLong } from '../../../lib/core/int64.js';
import { Scratch } from '../../../lib/core/scratch.js';
import { copyWords, viewOf } from '../../../lib/core/words.js';
import { writeDate, writeHex, writeNumeric, writeTime, writeTimestamp } from './binary-values.js';

export const BINARY_HEADER = Buffer.from('PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0', 'latin1');
export const BINARY_TRAILER = Buffer.of(0xff, 0xff);

const enum Form {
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

const FORMS = new Map([
  ['text', Form.Text],
  ['varchar', Form.Text],
  ['bpchar', Form.Text],
  ['enum', Form.Text],
  ['json', Form.Text],
  ['jsonb', Form.Jsonb],
  ['bool', Form.Boolean],
  ['int2', Form.Int16],
  ['int4', Form.Int32],
  ['int8', Form.Int64],
  ['float4', Form.Float32],
  ['float8', Form.Float64],
  ['numeric', Form.Numeric],
  ['date', Form.Date],
  ['time', Form.Time],
  ['timestamp', Form.Timestamp],
  ['timestamptz', Form.Timestamp],
  ['uuid', Form.Uuid],
  ['bytea', Form.Bytes],
]);

/** No value takes more than its text and this, its length included. */
const MOST_EXTRA_BYTES = 16;
const JSONB_VERSION = 1;
const ARRAY_HEADER_BYTES = 20;

/** Writes batches as the tuples of a binary COPY, if every column has a binary form here. */
export function binaryWriter(columns: readonly TableColumn[]): ((batch: Batch) => Buffer) | undefined {
  if (!columns.every(({ storage }) => FORMS.has(storage))) return undefined;
  const forms = columns.map(({ storage }) => FORMS.get(storage)!);
  const scratch = new Scratch();
  return (batch) => {
    scratch.reserve(batch.used + batch.rows * (2 + MOST_EXTRA_BYTES * batch.width));
    return scratch.take(writeTuples(batch, forms, scratch.view));
  };
}

/** Writes each column of a batch as a binary array, if every one has a binary form and a built-in type. */
export function arraysWriter(columns: readonly TableColumn[]): ((batch: Batch) => Buffer[]) | undefined {
  const builtIn: Record<string, number | undefined> = { ...types.builtins };
  const ids = columns.map(({ storage }) => (FORMS.has(storage) ? builtIn[storage.toUpperCase()] : undefined));
  if (ids.includes(undefined)) return undefined;
  const scratch = new Scratch();
  return (batch) => {
    const { view } = scratch.reserve(ARRAY_HEADER_BYTES + batch.used + batch.rows * MOST_EXTRA_BYTES);
    return columns.map(({ storage }, column) => {
      // One dimension that may have NULLs, the type of the elements, their number and the index of the first.
      [1, 1, ids[column]!, batch.rows, 1].forEach((word, at) => view.setInt32(4 * at, word));
      return scratch.take(writeTuples(batch.project([column]), [FORMS.get(storage)!], view, true));
    });
  };
}

/** The elements of an array are like the cells of tuples, but follow a header and have no counts between them. */
function writeTuples(
  { bytes, cells, rows, width }: Batch,
  forms: readonly Form[],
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
      switch (forms[column]!) {
        case Form.Text:
          copyWords(source, start, end, out, at);
          length = end - start;
          break;
        case Form.Jsonb:
          out.setUint8(at, JSONB_VERSION);
          copyWords(source, start, end, out, at + 1);
          length = end - start + 1;
          break;
        case Form.Boolean:
          out.setUint8(at, isTrue(start, end) ? 1 : 0);
          length = 1;
          break;
        case Form.Int16:
          out.setInt16(at, integerValue(bytes, start, end));
          length = 2;
          break;
        case Form.Int32:
          out.setInt32(at, integerValue(bytes, start, end));
          length = 4;
          break;
        case Form.Int64:
          writeLong(bytes, start, end, out, at);
          break;
        case Form.Float32:
          out.setFloat32(at, floatValue(bytes, start, end));
          length = 4;
          break;
        case Form.Float64:
          out.setFloat64(at, doubleValue(bytes, start, end));
          break;
        case Form.Numeric:
          length = writeNumeric(bytes, start, end, out, at);
          break;
        case Form.Date:
          writeDate(bytes, start, end, out, at);
          length = 4;
          break;
        case Form.Time:
          writeTime(bytes, start, end, out, at);
          break;
        case Form.Timestamp:
          writeTimestamp(bytes, start, end, out, at);
          break;
        case Form.Uuid:
          length = writeHex(bytes, start, end, out, at);
          break;
        case Form.Bytes:
          length = writeHex(bytes, start + 2, end, out, at);
      }
      out.setInt32(next, length);
      next = at + length;
    }
  }
  return next;
}
