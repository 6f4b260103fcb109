import type { Charset } from '../core/contracts/charset.js';
import { Scratch } from '../core/scratch.js';

// Converts a character at a time by tables, which ask the charset's own functions about each character once. That is
// several times faster than going through strings. Whatever a table has no plain answer for is left to those functions.

const NO_ANSWER = -1;

/** The same charset, faster. Its characters must be `lengthOf` their first byte, whatever came before. */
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
        // One byte that is left may be the start of a character.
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

/** Nothing, if the charset lacks a character of the text or has only a look-alike. */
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
  if (!bytes || bytes.length > 3) return NO_ANSWER;
  return bytes.reduce((word, byte, at) => word | (byte << (8 * at)), bytes.length << 24);
}

/** The bytes of one character in the other encoding, or nothing if it has none or needs care. */
type Lookup = (bytes: Buffer) => Uint8Array | undefined;

/** `lengthOf` gives the bytes of a character, at most three, by its first. ASCII must be the same on both sides. */
function characterTable(lengthOf: (first: number) => number, lookup: Lookup): (text: Buffer) => Converted {
  const lengths = Uint8Array.from({ length: 256 }, (_, byte) => lengthOf(byte));
  // UTF-8 leaves four bits of its first byte and six of the others to a character of three bytes.
  const answers = new Int32Array(2 << 16);
  const scratch = new Scratch();

  return (text) => {
    const out = scratch.reserve(3 * text.length + 4).view;
    const size = text.length;
    let index = 0;
    let next = 0;
    while (index < size) {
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
      const answer = (answers[key] ||= packed(lookup(text.subarray(index, index + length))));
      if (answer === NO_ANSWER) break;
      out.setInt32(next, answer, true);
      next += answer >> 24;
      index += length;
    }
    return { bytes: scratch.take(next), rest: text.subarray(index) };
  };
}

interface Converted {
  readonly bytes: Buffer;
  /** The text from the first character that is cut short or has no plain answer. */
  readonly rest: Buffer;
}

function utf8Length(first: number): number {
  return first < 0xe0 ? 2 : first < 0xf0 ? 3 : 0;
}
