import { BACKSLASH } from './ascii.js';
import type { Batch } from './batch.js';

const LETTER_X = 0x78;
const DIGITS = Uint8Array.from(Buffer.from('0123456789abcdef'));

/** The canonical text of a BINARY. */
export function binaryText(value: Uint8Array): string {
  return `\\x${Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('hex')}`;
}

/** The value of a canonical BINARY. */
export function binaryValue(bytes: Buffer, start: number, end: number): Buffer {
  const value = Buffer.allocUnsafe((end - start - 2) >> 1);
  for (let at = start + 2, next = 0; at < end; at += 2)
    value[next++] = (nibble(bytes[at]!) << 4) | nibble(bytes[at + 1]!);
  return value;
}

function nibble(digit: number): number {
  return (digit & 15) + 9 * (digit >> 6);
}

/** Makes a cell the canonical text of some bytes, which may be the batch's own. */
export function rewriteAsBinary(
  batch: Batch,
  at: number,
  value: Buffer,
  start = 0,
  end = value.length,
): void {
  const bytes = batch.reserve(2 + 2 * (end - start));
  let next = batch.used;
  bytes[next++] = BACKSLASH;
  bytes[next++] = LETTER_X;
  for (let from = start; from < end; from++) {
    const byte = value[from]!;
    bytes[next++] = DIGITS[byte >> 4]!;
    bytes[next++] = DIGITS[byte & 15]!;
  }
  batch.claim(at, next);
}
