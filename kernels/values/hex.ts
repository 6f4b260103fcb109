import { BACKSLASH, MINUS, VECTOR } from './bytes';

export const LETTER_X: u8 = 0x78;
export const UUID_LENGTH: usize = 36;

/** The eight bytes that sixteen hexadecimal digits spell, in the vector's lower half. */
function decode(digits: v128): v128 {
  const letters = v128.and(i8x16.gt_s(digits, i8x16.splat(0x39)), i8x16.splat(9));
  const nibbles = i8x16.add(v128.and(digits, i8x16.splat(0x0f)), letters);
  const pairs = v128.and(v128.or(i16x8.shl(nibbles, 4), i16x8.shr_u(nibbles, 8)), i16x8.splat(0xff));
  return i8x16.narrow_i16x8_u(pairs, pairs);
}

/** The sixteen digits of eight bytes. */
function encode(at: usize): v128 {
  const bytes = v128.load8x8_u(at);
  const nibbles = v128.and(v128.or(i16x8.shr_u(bytes, 4), i16x8.shl(bytes, 8)), i8x16.splat(0x0f));
  return i8x16.swizzle(i64x2(0x3736_3534_3332_3130, 0x6665_6463_6261_3938), nibbles);
}

/** Writes the bytes of a canonical BINARY, and returns the address after them. */
export function readBinary(start: usize, end: usize, out: usize): usize {
  const digits = end - start - 2;
  for (let at: usize = 0; at < digits; at += VECTOR)
    v128.store(out + (at >> 1), inline.always(decode(v128.load(start + at, 2))));
  return out + (digits >> 1);
}

/** Writes bytes as a canonical BINARY. */
export function writeBinary(out: usize, start: usize, end: usize): usize {
  store<u8>(out, BACKSLASH);
  store<u8>(out, LETTER_X, 1);
  for (let at: usize = 0; at < end - start; at += 8)
    v128.store(out + 2 * at, inline.always(encode(start + at)), 2);
  return out + 2 + 2 * (end - start);
}

/** The first sixteen digits of a UUID with dashes. */
export function firstUuidDigits(start: usize): v128 {
  return i8x16.shuffle(
    v128.load(start),
    v128.load(start, 2),
    0,
    1,
    2,
    3,
    4,
    5,
    6,
    7,
    9,
    10,
    11,
    12,
    28,
    29,
    30,
    31,
  );
}

export function lastUuidDigits(start: usize): v128 {
  return i8x16.shuffle(
    v128.load(start, 19),
    v128.load(start, 20),
    0,
    1,
    2,
    3,
    5,
    6,
    7,
    8,
    9,
    10,
    11,
    12,
    13,
    14,
    15,
    31,
  );
}

/** Writes the sixteen bytes of a canonical UUID. */
export function readUuid(start: usize, out: usize): usize {
  v128.store(out, decode(firstUuidDigits(start)));
  v128.store(out, decode(lastUuidDigits(start)), 8);
  return out + 16;
}

/** Writes sixteen bytes as a canonical UUID. */
export function writeUuid(out: usize, start: usize): usize {
  const first = encode(start);
  const last = encode(start + 8);
  v128.store(out, first);
  store<u32>(out, i32x4.extract_lane(first, 2), 9);
  store<u32>(out, i32x4.extract_lane(first, 3), 14);
  v128.store(out, last, 20);
  store<u32>(out, i32x4.extract_lane(last, 0), 19);
  for (let dash: usize = 8; dash <= 23; dash += 5) store<u8>(out + dash, MINUS);
  return out + UUID_LENGTH;
}
