import { viewOf } from '../../../core/words.js';
import { damaged } from './errors.js';
import { readVarInt } from './hyparquet.js';

// The types of Thrift's compact protocol.
const FALSE = 2;
const BYTE = 3;
const I64 = 6;
const DOUBLE = 7;
const BINARY = 8;
const LIST = 9;
const STRUCT = 12;

const MAX_DEPTH = 16;

/** Real metadata spends more bytes than this on each struct or list. */
const BYTES_PER_CONTAINER = 4;
const SPARE_CONTAINERS = 4096;

/**
 * Returns the length of the Thrift struct at the start of the bytes, or undefined if it is incomplete. hyparquet
 * allocates whatever a struct claims to hold, so every struct is checked here first.
 */
export function thriftLength(bytes: Buffer): number | undefined {
  // Each column chunk starts with nothing fetched, and an exception is slow.
  if (bytes.length === 0) return undefined;
  const reader = { view: viewOf(bytes), offset: 0 };
  const nextByte = (): number => reader.view.getUint8(reader.offset++);
  let containers = 0;

  function skipNumber(): void {
    for (let length = 1; nextByte() & 0x80; length++) if (length === 10) throw malformed();
  }

  function skip(type: number, depth: number): void {
    if (type === LIST || type === STRUCT) {
      if (depth > MAX_DEPTH || ++containers > SPARE_CONTAINERS + reader.offset / BYTES_PER_CONTAINER)
        throw malformed();
    }
    if (type === STRUCT) {
      for (let field; ((field = nextByte()) & 0x0f) !== 0;) {
        if (field >> 4 === 0) skipNumber();
        // A field's boolean is in its type.
        if ((field & 0x0f) > FALSE) skip(field & 0x0f, depth + 1);
      }
    } else if (type === LIST) {
      const head = nextByte();
      const size = head >> 4 === 15 ? readVarInt(reader) >>> 0 : head >> 4;
      for (let index = 0; index < size; index++) skip(head & 0x0f, depth + 1);
    } else if (type === BINARY || type === DOUBLE) {
      const length = type === DOUBLE ? 8 : readVarInt(reader) >>> 0;
      reader.offset += length;
    } else if (type === 0 || type > I64) throw malformed();
    else if (type > BYTE) skipNumber();
    else nextByte();
  }

  try {
    skip(STRUCT, 0);
    return reader.offset;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

function malformed(): Error {
  return damaged('its metadata is malformed');
}
