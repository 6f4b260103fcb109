// Hot loops take text four bytes at a time, as little-endian words.

/** A loop that looks for a sentinel may read this many bytes from it on. */
export const WORD = 4;

const ONES = 0x0101_0101;
export const HIGH_BITS = 0x8080_8080 | 0;

/** Past this length a call into the runtime copies faster than a loop. */
const LONG_COPY = 256;

export function viewOf(bytes: Buffer): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function repeated(byte: number): number {
  return Math.imul(byte, ONES);
}

/**
 * Not zero if the word has the byte that `pattern` repeats, or a control character up to CR. The lowest bit set
 * is in the first such byte.
 */
function findInWord(word: number, pattern: number): number {
  const differences = word ^ pattern;
  return ((((differences - ONES) | 0) & ~differences) | (((word - 0x0e0e_0e0e) | 0) & ~word)) & HIGH_BITS;
}

/** Copies bytes, and returns whether `findInWord` finds any of them. */
export function copyAndFind(
  from: DataView,
  start: number,
  end: number,
  to: DataView,
  at: number,
  pattern: number,
): boolean {
  let found = 0;
  const last = end - WORD;
  if (last < start) {
    for (let index = start; index < end; index++) {
      const byte = from.getUint8(index);
      to.setUint8(at + index - start, byte);
      found |= findInWord(repeated(byte), pattern);
    }
    return found !== 0;
  }
  // The last word overlaps the one before it.
  for (let index = start; ; index = Math.min(index + WORD, last)) {
    const word = from.getInt32(index, true);
    to.setInt32(at + index - start, word, true);
    found |= findInWord(word, pattern);
    if (index === last) return found !== 0;
  }
}

export function copyWords(from: DataView, start: number, end: number, to: DataView, at: number): void {
  const last = end - WORD;
  if (last < start) {
    for (let index = start; index < end; index++) to.setUint8(at + index - start, from.getUint8(index));
  } else if (end - start < LONG_COPY) {
    for (let index = start; index < last; index += WORD)
      to.setInt32(at + index - start, from.getInt32(index, true), true);
    to.setInt32(at + last - start, from.getInt32(last, true), true);
  } else {
    new Uint8Array(to.buffer, to.byteOffset + at).set(
      new Uint8Array(from.buffer, from.byteOffset + start, end - start),
    );
  }
}
