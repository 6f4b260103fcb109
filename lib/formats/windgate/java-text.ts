import { CR, SPACE, TAB } from '../../core/ascii.js';

/** The UTF-8 of the white space that Java knows beyond ASCII. No-break spaces are not among it. */
const WIDE_SPACES = new Set(
  Array.from(
    '\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200a\u2028\u2029\u205f\u3000',
    (space) => Buffer.from(space).readUIntBE(0, 3),
  ),
);

const FILE_SEPARATOR = 0x1c;
const OTHER_DIGIT = /(?![0-9])\p{Nd}/gu;

/** Narrows a cell to what lies between Java's white space. */
export function trimCell(bytes: Buffer, cells: Int32Array, at: number): void {
  let start = cells[at]!;
  let end = cells[at + 1]!;
  for (;;) {
    if (start < end && isSpace(bytes[start]!)) start++;
    else if (start < end && isSpace(bytes[end - 1]!)) end--;
    else if (end - start >= 3 && isWideSpace(bytes, start)) start += 3;
    else if (end - start >= 3 && isWideSpace(bytes, end - 3)) end -= 3;
    else break;
  }
  cells[at] = start;
  cells[at + 1] = end;
}

/** Java reads the digits of every script. Unicode keeps each set in order, from zero. */
export function withAsciiDigits(text: string): string {
  return text.replace(OTHER_DIGIT, (digit) => {
    const code = digit.codePointAt(0)!;
    let zero = code;
    while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
    return String((code - zero) % 10);
  });
}

function isSpace(byte: number): boolean {
  return byte <= SPACE && (byte >= FILE_SEPARATOR || (byte >= TAB && byte <= CR));
}

function isWideSpace(bytes: Buffer, start: number): boolean {
  return bytes[start]! >= 0xe0 && WIDE_SPACES.has(bytes.readUIntBE(start, 3));
}
