import type { Batch } from './batch.js';

/** Digits are made in pieces, so that a huge value never becomes a string. */
const PIECE_BYTES = 16 * 1024;

/** The canonical text of a BINARY. */
export function binaryText(value: Uint8Array): string {
  return `\\x${Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('hex')}`;
}

/** The value of a canonical BINARY. */
export function binaryValue(bytes: Buffer, start: number, end: number): Buffer {
  return Buffer.from(bytes.toString('latin1', start + 2, end), 'hex');
}

/** Makes a cell the canonical text of these bytes. */
export function rewriteAsBinary(batch: Batch, at: number, value: Buffer): void {
  const bytes = batch.reserve(2 + 2 * value.length);
  let end = batch.used + bytes.write('\\x', batch.used, 'latin1');
  for (let from = 0; from < value.length; from += PIECE_BYTES)
    end += bytes.write(value.toString('hex', from, from + PIECE_BYTES), end, 'latin1');
  batch.claim(at, end);
}
