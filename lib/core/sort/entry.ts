// An entry of a sort is its whole size and its key's size, as four bytes each, then the key, then a payload.

export const HEADER_BYTES = 8;

export function int32At(bytes: Buffer, at: number): number {
  return bytes[at]! | (bytes[at + 1]! << 8) | (bytes[at + 2]! << 16) | (bytes[at + 3]! << 24);
}

export function sizeAt(bytes: Buffer, entry: number): number {
  return int32At(bytes, entry);
}

export function payloadAt(bytes: Buffer, entry: number): number {
  return entry + HEADER_BYTES + int32At(bytes, entry + 4);
}

/** Keys are short, so a loop beats a call into the runtime. */
export function compareKeys(bytes: Buffer, entry: number, otherBytes: Buffer, other: number): number {
  const size = int32At(bytes, entry + 4);
  const otherSize = int32At(otherBytes, other + 4);
  for (let at = HEADER_BYTES, end = HEADER_BYTES + Math.min(size, otherSize); at < end; at++) {
    const difference = bytes[entry + at]! - otherBytes[other + at]!;
    if (difference !== 0) return difference;
  }
  return size - otherSize;
}
