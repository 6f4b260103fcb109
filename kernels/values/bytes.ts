export const TAB: u8 = 0x09;
export const LF: u8 = 0x0a;
export const CR: u8 = 0x0d;
export const SPACE: u8 = 0x20;
export const QUOTE: u8 = 0x22;
export const PLUS: u8 = 0x2b;
export const COMMA: u8 = 0x2c;
export const MINUS: u8 = 0x2d;
export const POINT: u8 = 0x2e;
export const ZERO: u8 = 0x30;
export const COLON: u8 = 0x3a;
export const BACKSLASH: u8 = 0x5c;
export const LETTER_E: u8 = 0x65;
export const OPEN_BRACE: u8 = 0x7b;
/** The bit that makes an ASCII letter lower case. */
export const LOWER_CASE: u8 = 0x20;

/** The start offset of a NULL cell. */
export const NULL: i32 = -1;

export const VECTOR: usize = 16;

export function equalTo(vector: v128, byte: u8): v128 {
  return i8x16.eq(vector, i8x16.splat(byte as i8));
}

/** The lanes from `least` to `least + count - 1`. */
export function within(vector: v128, least: u8, count: u8): v128 {
  return i8x16.lt_u(i8x16.sub(vector, i8x16.splat(least as i8)), i8x16.splat(count as i8));
}

/** The first lane that is set, or 16. */
export function firstLane(lanes: v128): usize {
  return ctz(i8x16.bitmask(lanes) | 0x10000) as usize;
}

/** Copies in whole vectors, and returns the address after the copy. */
export function copy(start: usize, end: usize, out: usize): usize {
  const length = end - start;
  v128.store(out, v128.load(start));
  for (let at = VECTOR; at < length; at += VECTOR) v128.store(out + at, v128.load(start + at));
  return out + length;
}

/** Writes a constant of ASCII, and returns the address after it. */
export function writeWord(out: usize, word: string): usize {
  for (let at = 0; at < word.length; at++) store<u8>(out + at, word.charCodeAt(at));
  return out + word.length;
}

export function writeBoolean(out: usize, value: bool): usize {
  store<u64>(out, select<u64>(0x65_75_72_74, 0x65_73_6c_61_66, value));
  return out + 5 - (value as usize);
}
