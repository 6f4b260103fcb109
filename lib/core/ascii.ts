export const TAB = 0x09;
export const LF = 0x0a;
export const CR = 0x0d;
export const SPACE = 0x20;
export const QUOTE = 0x22;
export const PLUS = 0x2b;
export const COMMA = 0x2c;
export const MINUS = 0x2d;
export const POINT = 0x2e;
export const ZERO = 0x30;
export const COLON = 0x3a;
export const BACKSLASH = 0x5c;
export const BYTE_ORDER_MARK = Buffer.from('\ufeff');

export function isDigit(byte: number): boolean {
  return byte >= 0x30 && byte <= 0x39;
}

/** The offset of the first byte from `start` that is not a digit, at most `end`. */
export function skipDigits(bytes: Buffer, start: number, end: number): number {
  let index = start;
  while (index < end && isDigit(bytes[index]!)) index++;
  return index;
}

/** The value of a run of digits; exact up to 15 of them. */
export function digitsValue(bytes: Buffer, start: number, end: number): number {
  let value = 0;
  for (let index = start; index < end; index++) value = value * 10 + (bytes[index]! - 0x30);
  return value;
}

/** The value of two digits, or -1. */
export function twoDigits(bytes: Buffer, start: number): number {
  const tens = bytes[start]! - 0x30;
  const ones = bytes[start + 1]! - 0x30;
  return tens >= 0 && tens <= 9 && ones >= 0 && ones <= 9 ? tens * 10 + ones : -1;
}

/** Writes a number with at least `width` digits and returns the offset after it. */
export function writeDigits(bytes: Buffer, start: number, value: number, width: number): number {
  let length = 1;
  for (let rest = value; rest >= 10; rest = (rest / 10) | 0) length++;
  const end = start + Math.max(length, width);
  for (let index = end - 1, rest = value; index >= start; index--, rest = (rest / 10) | 0) {
    bytes[index] = 0x30 + (rest % 10);
  }
  return end;
}

/** Copies a short run of bytes, faster than a call into the runtime, and returns the offset after it. */
export function copyBytes(from: Buffer, start: number, end: number, to: Buffer, at: number): number {
  if (end - start > 96) return at + from.copy(to, at, start, end);
  let next = at;
  for (let index = start; index < end; index++) to[next++] = from[index]!;
  return next;
}

export function equalsBytes(bytes: Buffer, start: number, end: number, word: Buffer): boolean {
  if (end - start !== word.length) return false;
  for (let index = 0; index < word.length; index++) if (bytes[start + index] !== word[index]) return false;
  return true;
}

export function startsWithBytes(bytes: Buffer, start: number, end: number, prefix: Buffer): boolean {
  return equalsBytes(bytes, start, Math.min(start + prefix.length, end), prefix);
}

/** A table that is 1 at the given bytes. */
export function byteSet(...members: number[]): Uint8Array {
  const set = new Uint8Array(256);
  for (const member of members) set[member] = 1;
  return set;
}

/** Writes a string as UTF-8 and returns the length. A loop copies short ASCII faster than a call into the runtime. */
export function writeUtf8(text: string, to: Buffer, at: number): number {
  let copied = 0;
  if (text.length <= 32)
    for (let code; copied < text.length && (code = text.charCodeAt(copied)) < 0x80; copied++)
      to[at + copied] = code;
  return copied === text.length ? copied : to.write(text, at);
}

/** Counts the code points of UTF-8. */
export function countCharacters(bytes: Buffer, start: number, end: number): number {
  let characters = 0;
  for (let index = start; index < end; index++) if ((bytes[index]! & 0xc0) !== 0x80) characters++;
  return characters;
}
