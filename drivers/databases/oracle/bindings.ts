import type OracleDb from 'oracledb';
import { type Batch, NULL } from '../../../lib/core/batch.js';
import { binaryValue } from '../../../lib/core/binary.js';
import type { TableColumn } from '../../../lib/core/contracts/table.js';
import { doubleValue, floatValue } from '../../../lib/core/floats/read.js';
import { isTrue } from '../../../lib/core/numbers.js';
import type { Session } from './session.js';
import { UTF8 } from './types.js';

export type Bound = string | number | Buffer | null;

/** Past these sizes the server takes a value for a LONG, which few statements allow. Converted text may grow fourfold. */
const MAX_RAW_BYTES = 2000;
const MAX_TEXT_BYTES = 4000;
const MAX_CONVERTED_BYTES = 1000;

/** How the values of one column are sent. */
export interface Binding {
  /** What stands for its value in an INSERT. */
  readonly placeholder: string;
  /** The value of a cell that is not NULL. */
  readonly valueOf: (bytes: Buffer, start: number, end: number) => Bound;
  /** A larger value is sent as a temporary LOB, as are all that are sent with it. */
  readonly mostBytes: number;
  readonly definition: (bytes: number) => OracleDb.BindDefinition;
}

export function isNational({ storage }: TableColumn): boolean {
  return /^N(?:CHAR|VARCHAR2|CLOB)$/.test(storage);
}

export function bindingOf({ library, charset }: Session, column: TableColumn, position: number): Binding {
  const { type } = column;
  const placeholder = `:${position}`;
  const sized = (
    mostBytes: number,
    short: OracleDb.DbType,
    long: OracleDb.DbType,
  ): Omit<Binding, 'valueOf'> => ({
    placeholder,
    mostBytes,
    definition: (bytes) =>
      bytes > mostBytes ? { type: long } : { type: short, maxSize: Math.max(bytes, 1) },
  });
  if (type === 'FLOAT' || type === 'DOUBLE') {
    // These are the same bits on both sides.
    const definition = { type: library[`DB_TYPE_BINARY_${type}`] };
    const valueOf = type === 'FLOAT' ? floatValue : doubleValue;
    return { placeholder, valueOf, mostBytes: Infinity, definition: () => definition };
  }
  if (type === 'BINARY')
    return { ...sized(MAX_RAW_BYTES, library.DB_TYPE_RAW, library.DB_TYPE_BLOB), valueOf: binaryValue };
  if (isNational(column))
    return {
      ...sized(MAX_CONVERTED_BYTES, library.DB_TYPE_NVARCHAR, library.DB_TYPE_NCLOB),
      valueOf: textValue,
    };
  const mostBytes = charset === UTF8 ? MAX_TEXT_BYTES : MAX_CONVERTED_BYTES;
  const text = sized(mostBytes, library.DB_TYPE_VARCHAR, library.DB_TYPE_CLOB);
  if (type === 'BOOLEAN')
    return { ...text, valueOf: (_bytes, start, end) => (isTrue(start, end) ? '1' : '0') };
  if (type !== 'TIMESTAMPTZ') return { ...text, valueOf: textValue };
  // Left to itself, the server would read text for a LOCAL TIME ZONE column without its offset.
  return { ...text, placeholder: `TO_TIMESTAMP_TZ(${placeholder})`, valueOf: instantValue };
}

export function valuesOf({ bytes, cells, width }: Batch, row: number, bindings: readonly Binding[]): Bound[] {
  return bindings.map(({ valueOf }, column) => {
    const at = 2 * (row * width + column);
    return cells[at] === NULL ? null : valueOf(bytes, cells[at]!, cells[at + 1]!);
  });
}

export function sizeOf(value: Bound | undefined): number {
  return typeof value === 'string' || value instanceof Buffer ? Buffer.byteLength(value) : 0;
}

function textValue(bytes: Buffer, start: number, end: number): string {
  return bytes.toString('utf8', start, end);
}

/** Every part of the session's format is spelled out, since only those at its end may be missing. */
function instantValue(bytes: Buffer, start: number, end: number): string {
  const text = bytes.toString('latin1', start, end - 1).replace('T', ' ');
  return `${text}${text.includes('.') ? '' : '.0'} +00:00`;
}
