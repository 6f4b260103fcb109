import { copyBytes } from '../../../core/ascii.js';
import { binaryText } from '../../../core/binary.js';
import { copyWords } from '../../../core/words.js';
import type { Bytes } from '../bytes.js';

/** Makes the canonical text of PLAIN values of one type. */
export interface ValueText {
  /** The text takes at most `most` bytes, and `perByte` more for each of the value's. */
  readonly most: number;
  readonly perByte: number;
  /** Returns the offset after the text, or OUT_OF_RANGE. */
  readonly write: (from: Bytes, start: number, end: number, to: Bytes, at: number) => number;
}

export const OUT_OF_RANGE = -1;

const WORDS = [Buffer.from('false'), Buffer.from('true')];

export function writeAscii({ bytes }: Bytes, at: number, text: string): number {
  for (let index = 0; index < text.length; index++) bytes[at + index] = text.charCodeAt(index);
  return at + text.length;
}

export const boolean: ValueText = {
  most: 5,
  perByte: 0,
  write({ bytes }, start, _end, to, at) {
    const word = WORDS[bytes[start]!]!;
    return copyBytes(word, 0, word.length, to.bytes, at);
  },
};

/** Only copies the bytes. The caller validates the UTF-8. */
export const utf8: ValueText = {
  most: 0,
  perByte: 1,
  write({ view }, start, end, to, at) {
    copyWords(view, start, end, to.view, at);
    return at + end - start;
  },
};

export const binary: ValueText = {
  most: 2,
  perByte: 2,
  write: ({ bytes }, start, end, to, at) =>
    at + to.bytes.write(binaryText(bytes.subarray(start, end)), at, 'latin1'),
};

export const uuid: ValueText = {
  most: 36,
  perByte: 0,
  write: ({ bytes }, start, end, to, at) =>
    writeAscii(
      to,
      at,
      bytes.toString('hex', start, end).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
    ),
};
