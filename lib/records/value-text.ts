import { binaryText } from '../core/binary.js';
import { doubleText } from '../core/floats/text.js';
import type { TypeName } from '../core/types.js';

export interface Refusal {
  readonly reason: string;
}

/** The canonical text of a JavaScript value. */
export function valueText(value: unknown): string | null | Refusal {
  switch (typeof value) {
    case 'string':
      return value.isWellFormed()
        ? value
        : { reason: 'the text has half of a surrogate pair, which is no character' };
    case 'number':
      return doubleText(value);
    case 'bigint':
    case 'boolean':
      return String(value);
    case 'undefined':
      return null;
    case 'object':
      return value === null ? null : objectText(value);
    default:
      return { reason: `a ${typeof value} is not a value that a column can hold` };
  }
}

function objectText(value: object): string | Refusal {
  if (value instanceof Uint8Array) return binaryText(value);
  if (value instanceof Date) {
    if (Number.isNaN(value.getTime())) return { reason: 'the Date is invalid' };
    return value.toISOString().replace(/(?:\.000|(\.\d*[1-9])0*)Z$/, '$1Z');
  }
  return { reason: 'an object is not a value that a column can hold; give JSON as a string' };
}

/** The type that a value has by itself. */
export function typeOfValue(value: unknown): TypeName {
  if (typeof value === 'number') return 'DOUBLE';
  if (typeof value === 'bigint') return 'LONG';
  if (typeof value === 'boolean') return 'BOOLEAN';
  if (value instanceof Uint8Array) return 'BINARY';
  return value instanceof Date ? 'TIMESTAMPTZ' : 'TEXT';
}

export function isRecord(record: unknown): record is Record<string, unknown> {
  return (
    typeof record === 'object' && record !== null && !Array.isArray(record) && !ArrayBuffer.isView(record)
  );
}

export function isPlain(record: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(record);
  return prototype === Object.prototype || prototype === null;
}
