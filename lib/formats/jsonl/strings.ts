import { BACKSLASH, QUOTE, SPACE } from '../../core/ascii.js';
import { repeated, WORD } from '../../core/words.js';

const ONES = repeated(1);
const HIGH_BITS = repeated(0x80);
const SPACES = repeated(SPACE);
const QUOTES = repeated(QUOTE);
const BACKSLASHES = repeated(BACKSLASH);
const U = 0x75;

/** The byte that each letter after a backslash stands for, or 0. */
const ESCAPED = new Uint8Array(256);
for (const letter of '"\\/bfnrt') ESCAPED[letter.charCodeAt(0)] = decodeString(`"\\${letter}"`).charCodeAt(0);

/** The value of each hex digit, or -1. */
const HEX = Int8Array.from({ length: 256 }, (_, byte) => {
  const value = Number.parseInt(String.fromCharCode(byte), 16);
  return Number.isNaN(value) ? -1 : value;
});

export function decodeString(json: string): string {
  return JSON.parse(json) as string;
}

/** Not zero if the word has a quote, a backslash or a control character. The lowest bit set is in the first. */
export function findSpecial(word: number): number {
  const below = (word - SPACES) | ((word ^ QUOTES) - ONES) | ((word ^ BACKSLASHES) - ONES);
  return below & ~word & HIGH_BITS;
}

/** The offset of the first quote, backslash or control character. There must be one. */
export function skipPlain(view: DataView, start: number): number {
  let index = start;
  let found;
  while ((found = findSpecial(view.getInt32(index, true))) === 0) index += WORD;
  return index + ((31 - Math.clz32(found & -found)) >> 3);
}

/** From inside a string, the offset after its closing quote, or the complement of the first wrong byte's. */
export function skipStringRest(bytes: Buffer, view: DataView, start: number): number {
  for (let index = start; ;) {
    index = skipPlain(view, index);
    if (bytes[index] === QUOTE) return index + 1;
    if (bytes[index] !== BACKSLASH) return ~index;
    if (bytes[++index] === U) {
      for (const last = index + 4; index < last;) if (HEX[bytes[++index]!]! < 0) return ~index;
    } else if (ESCAPED[bytes[index]!] === 0) return ~index;
    index++;
  }
}

/**
 * Writes the text of a well-formed string, given with its quotes, as UTF-8, which is never longer. Returns the
 * offset after it, or -1 for a lone surrogate.
 */
export function unescape(from: Buffer, start: number, end: number, to: Buffer, at: number): number {
  let next = at;
  for (let index = start + 1; index < end - 1;) {
    const byte = from[index++]!;
    if (byte !== BACKSLASH) to[next++] = byte;
    else if (from[index] !== U) to[next++] = ESCAPED[from[index++]!]!;
    else {
      let code = unitAt(from, index + 1);
      index += 5;
      if (code >> 11 === 0xd800 >> 11) {
        const low = from[index] === BACKSLASH && from[index + 1] === U ? unitAt(from, index + 2) : 0;
        if (code >= 0xdc00 || low >> 10 !== 0xdc00 >> 10) return -1;
        code = 0x1_0000 + ((code - 0xd800) << 10) + (low - 0xdc00);
        index += 6;
      }
      next = writeUtf8(code, to, next);
    }
  }
  return next;
}

function unitAt(bytes: Buffer, start: number): number {
  let unit = 0;
  for (let index = start; index < start + 4; index++) unit = (unit << 4) | HEX[bytes[index]!]!;
  return unit;
}

function writeUtf8(code: number, to: Buffer, at: number): number {
  const tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x1_0000 ? 2 : 3;
  to[at] = tail === 0 ? code : (0xff80 >> tail) | (code >> (6 * tail));
  for (let byte = 1; byte <= tail; byte++) to[at + byte] = 0x80 | ((code >> (6 * (tail - byte))) & 0x3f);
  return at + tail + 1;
}
