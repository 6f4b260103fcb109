import type { TableColumn } from '../../../lib/core/contracts/table.js';
import { BinaryFormat } from '../../../lib/core/kernel-codes.js';

export const BINARY_HEADER = Buffer.from('PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0', 'latin1');
export const BINARY_TRAILER = Buffer.of(0xff, 0xff);

const FORMATS = new Map([
  ['text', BinaryFormat.Text],
  ['varchar', BinaryFormat.Varchar],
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

/** For writing only. */
export const FORMATS_WITH_ARRAYS = new Map([
  ...FORMATS,
  ...['text', 'varchar', 'bool', 'int2', 'int4', 'int8', 'float4', 'float8', 'uuid'].map(
    (name): [string, BinaryFormat] => [`_${name}`, BinaryFormat.Array | FORMATS.get(name)!],
  ),
]);

/** Each column's `BinaryFormat`, if they all have one. */
export function binaryFormatsOf(
  columns: readonly Pick<TableColumn, 'storage'>[],
  formats = FORMATS,
): BinaryFormat[] | undefined {
  if (!columns.every(({ storage }) => formats.has(storage))) return undefined;
  return columns.map(({ storage }) => formats.get(storage)!);
}
