import { MINUS, POINT, writeWord, ZERO } from './bytes';
import { shortDigitsValue, skipDigits, tenTo, writePadded, writeUnsigned } from './integers';

// Values as PostgreSQL's send and receive functions spell them.

/** Its dates count from 2000-01-01. */
export const EPOCH_DAY = 10_957;
export const MICROS_PER_SECOND: i64 = 1_000_000;
export const JSONB_VERSION: u8 = 1;

// A numeric has four 16-bit words and then its digits in base 10,000. The words are the number of those digits, the
// power of the first, the sign, and the decimal places to show.
const NEGATIVE: u16 = 0x4000;
const NOT_A_NUMBER: u16 = 0xc000;
const INFINITY: u16 = 0xd000;
const NEGATIVE_INFINITY: u16 = 0xf000;
const LETTER_N: u8 = 0x4e;

/** Stores a big-endian number, and returns the address after it. */
export function storeBig<T>(out: usize, value: T): usize {
  store<T>(out, inline.always(bswap<T>(value)));
  return out + sizeof<T>();
}

export function loadBig<T>(at: usize): T {
  return inline.always(bswap<T>(load<T>(at)));
}

export function isMinus(at: usize): bool {
  return load<u8>(at) === MINUS;
}

/** Writes a canonical DECIMAL as a numeric. The server strips the zeros at either end. */
export function toNumeric(start: usize, end: usize, out: usize): usize {
  const isNegative = isMinus(start);
  const first = start + (isNegative as usize);
  const point = inline.always(skipDigits(first, end));
  let sign: u16 = isNegative ? NEGATIVE : 0;
  let next = out + 8;
  store<u64>(out, 0);
  if (point === first)
    sign = load<u8>(first) === LETTER_N ? NOT_A_NUMBER : isNegative ? NEGATIVE_INFINITY : INFINITY;
  else {
    for (let at = first, count = ((point - first - 1) & 3) + 1; at < point; at += count, count = 4)
      next = storeBig<u16>(next, inline.always(shortDigitsValue(at, count)) as u16);
    storeBig<u16>(out + 2, (((next - out - 8) >> 1) - 1) as u16);
    for (let at = point + 1; at < end; at += 4) {
      const count = min<usize>(end - at, 4);
      next = storeBig<u16>(
        next,
        (inline.always(shortDigitsValue(at, count)) * tenTo(4 - (count as i32))) as u16,
      );
    }
    storeBig<u16>(out, ((next - out - 8) >> 1) as u16);
    if (point < end) storeBig<u16>(out + 6, (end - point - 1) as u16);
  }
  storeBig<u16>(out + 4, sign);
  return next;
}

/** At least the length of a numeric's text. */
export function mostNumericBytes(start: usize): usize {
  return (4 * max<i32>(loadBig<i16>(start + 2), 0) + (loadBig<u16>(start + 6) as i32) + 16) as usize;
}

/** Writes a numeric as a canonical DECIMAL. */
export function writeNumeric(out: usize, start: usize, end: usize): usize {
  const sign = loadBig<u16>(start + 4);
  if (sign === NOT_A_NUMBER) return writeWord(out, 'NaN');
  store<u8>(out, MINUS);
  out += (sign === NEGATIVE || sign === NEGATIVE_INFINITY) as usize;
  if (sign >= INFINITY) return writeWord(out, 'Infinity');

  const count = ((end - start - 8) as i32) >> 1;
  const weight = loadBig<i16>(start + 2) as i32;
  const places = loadBig<u16>(start + 6) as usize;
  if (weight < 0) store<u8>(out++, ZERO);
  else out = writeUnsigned(out, digitOf(start, count, 0) as u64);
  for (let index = 1; index <= weight; index++)
    out = inline.always(writePadded(out, digitOf(start, count, index), 4));
  if (places === 0) return out;
  store<u8>(out++, POINT);
  for (let index = weight + 1, at: usize = 0; at < places; index += 2, at += 8)
    inline.always(
      writePadded(out + at, digitOf(start, count, index) * 10_000 + digitOf(start, count, index + 1), 8),
    );
  return out + places;
}

function digitOf(start: usize, count: i32, index: i32): u32 {
  return (index as u32) < (count as u32) ? (loadBig<u16>(start + 8 + 2 * index) as u32) : 0;
}
