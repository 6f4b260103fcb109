import type { Fault } from '../../../core/fault.js';
import { sortKeyEncoder } from '../../../core/sort/sort-key.js';
import { isNumber, type TypeName } from '../../../core/types.js';
import { typeOfValue } from '../../value-text.js';
import { canonicalReader } from './canonical.js';

// Encodes JavaScript values as sort keys (see core/sort/sort-key.ts), each with a tag for its kind. The key of several
// columns is the concatenation of theirs.

export type KeyEncoder = (value: unknown) => string | Fault;

/** A family of types whose values compare with each other, named after its widest type. */
type Kind = keyof typeof TAGS;

export const NULL_KEY = '0';

/** The tags keep values of different kinds apart where no model gives a column one type. All sort after `NULL_KEY`. */
const TAGS = {
  BOOLEAN: 'b',
  TIME: 'c',
  DATETIME: 'd',
  TIMESTAMPTZ: 'i',
  DECIMAL: 'n',
  TEXT: 't',
  UUID: 'u',
  BINARY: 'x',
};

export function kindOf(type: TypeName): Kind {
  if (isNumber(type)) return 'DECIMAL';
  return type === 'JSON' ? 'TEXT' : type === 'DATE' ? 'DATETIME' : (type as Kind);
}

/** Without a column type, each value's JavaScript type decides. */
export function keyEncoderFor(type: TypeName | undefined, column: string): KeyEncoder {
  if (type === undefined) {
    const encoders: Partial<Record<TypeName, KeyEncoder>> = {};
    return (value) => {
      const own = typeOfValue(value);
      return (encoders[own] ??= keyEncoderFor(own, column))(value);
    };
  }
  const kind = kindOf(type);
  const read = canonicalReader(type === 'DATE' ? type : kind, column);

  const encode = sortKeyEncoder(kind, TAGS[kind]);
  return (value) => {
    if (kind === 'DECIMAL' && (typeof value === 'bigint' || Number.isSafeInteger(value)))
      return encode(String(value));
    const text = read(value);
    return typeof text === 'string' ? encode(text) : (text ?? NULL_KEY);
  };
}
