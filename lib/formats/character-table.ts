import type { Charset } from '../core/contracts/charset.js';
import { Scratch } from '../core/scratch.js';
import { HIGH_BITS, viewOf, WORD } from '../core/words.js';

// Converts a character at a time with lookup tables, which are filled from the charset's own functions on first use.
// That is several times faster than converting through strings. Invalid, look-alike and four-byte characters fall back
// to those functions.

const UNMAPPED = -1;

/** Adds lookup tables to a stateless charset. `lengthOf` must give a character's length from its first byte alone. */
export function withTables(
  charset: Charset,
  lengthOf: (first: number) => number,
  decodeOne: (bytes: Buffer) => string,
): Charset {
  const toUtf8 = characterTable(lengthOf, (bytes) => {
    const text = decodeOne(bytes);
    return text.length === 1 && text !== '\ufffd' ? Buffer.from(text) : undefined;
  });
  const fromUtf8 = characterTable(utf8Length, (bytes) => exactBytes(charset, bytes.toString()));
  return {
    ...charset,
    async *decode(chunks) {
      const iterator = chunks[Symbol.asyncIterator]();
      let rest: Buffer = Buffer.alloc(0);
      try {
        // A single leftover byte may be the start of a character that continues in the next chunk.
        for (let next; rest.length < 2 && !(next = await iterator.next()).done;) {
          const converted = toUtf8(rest.length > 0 ? Buffer.concat([rest, next.value]) : next.value);
          rest = converted.rest;
          yield converted.bytes;
        }
        if (rest.length > 0) yield* charset.decode(followedBy(rest, iterator));
      } finally {
        await iterator.return?.();
      }
    },
    encodePlain(utf8) {
      const { bytes, rest } = fromUtf8(utf8);
      return rest.length === 0 ? bytes : undefined;
    },
  };
}

/** Encodes text. Returns undefined if the charset lacks one of its characters or has only a look-alike. */
export function exactBytes(charset: Charset, text: string): Buffer | undefined {
  let isExact = true;
  try {
    const bytes = charset.encode(text, () => (isExact = false));
    return isExact ? bytes : undefined;
  } catch {
    return undefined;
  }
}

async function* followedBy(first: Buffer, others: AsyncIterator<Buffer>): AsyncGenerator<Buffer> {
  yield first;
  yield* { [Symbol.asyncIterator]: () => others };
}

/** Up to three bytes and, in the top byte, their count. */
function packed(bytes: Uint8Array | undefined): number {
  if (!bytes || bytes.length > 3) return UNMAPPED;
  return bytes.reduce((word, byte, at) => word | (byte << (8 * at)), bytes.length << 24);
}

/** Returns one character's bytes in the other encoding, or undefined if it has no exact equivalent. */
type Lookup = (bytes: Buffer) => Uint8Array | undefined;

/** `lengthOf` gives the bytes of a character, at most three, by its first. ASCII must be the same on both sides. */
function characterTable(lengthOf: (first: number) => number, lookup: Lookup): (text: Buffer) => Converted {
  const lengths = Uint8Array.from({ length: 256 }, (_, byte) => lengthOf(byte));
  // The second half is for three-byte UTF-8, indexed by its 16-bit code point.
  const table = new Int32Array(2 << 16);
  const scratch = new Scratch();

  return (text) => {
    const out = scratch.reserve(3 * text.length + 4).view;
    const size = text.length;
    const words = viewOf(text);
    let index = 0;
    let next = 0;
    while (index < size) {
      if (index + WORD <= size) {
        const word = words.getInt32(index, true);
        if ((word & HIGH_BITS) === 0) {
          out.setInt32(next, word, true);
          index += WORD;
          next += WORD;
          continue;
        }
      }
      const first = text[index]!;
      if (first < 0x80) {
        out.setUint8(next++, first);
        index++;
        continue;
      }
      const length = lengths[first]!;
      if (length === 0 || index + length > size) break;
      let key = first;
      if (length === 2) key = (first << 8) | text[index + 1]!;
      else if (length === 3)
        key =
          0x1_0000 | ((first & 0x0f) << 12) | ((text[index + 1]! & 0x3f) << 6) | (text[index + 2]! & 0x3f);
      const entry = (table[key] ||= packed(lookup(text.subarray(index, index + length))));
      if (entry === UNMAPPED) break;
      out.setInt32(next, entry, true);
      next += entry >> 24;
      index += length;
    }
    return { bytes: scratch.take(next), rest: text.subarray(index) };
  };
}

interface Converted {
  readonly bytes: Buffer;
  /** The unconverted input, from the first character that is incomplete or not in the table. */
  readonly rest: Buffer;
}

function utf8Length(first: number): number {
  return first < 0xe0 ? 2 : first < 0xf0 ? 3 : 0;
}
