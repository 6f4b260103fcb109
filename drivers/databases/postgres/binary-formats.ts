import type { TableColumn } from '../../../lib/core/contracts/table.js';
import { BinaryFormat } from '../../../lib/core/kernel-codes.js';

export const BINARY_HEADER = Buffer.from('PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0', 'latin1');
export const BINARY_TRAILER = Buffer.of(0xff, 0xff);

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
  ['timestamptz', BinaryFormat.Instant],
  ['uuid', BinaryFormat.Uuid],
  ['bytea', BinaryFormat.Bytes],
]);

/** Each column's `BinaryFormat`, if they all have one. */
export function binaryFormatsOf(columns: readonly Pick<TableColumn, 'storage'>[]): Uint8Array | undefined {
  if (!columns.every(({ storage }) => FORMATS.has(storage))) return undefined;
  return Uint8Array.from(columns, ({ storage }) => FORMATS.get(storage)!);
}
