import { PlainFormat } from '../lib/core/kernel-codes';
import { reversed } from './parquet/byte-order';
import { copy, MINUS, NULL, VECTOR } from './values/bytes';
import { readBinary, readUuid } from './values/hex';
import { digitsValue, integerValue, multiplyHigh, tenTo } from './values/integers';
import { doubleValue, floatValue } from './values/read-float';
import { setResult } from './values/results';
import { days, nanos, readMoment, readTime, seconds, SECONDS_PER_DAY } from './values/times';

/** The most digits that always fit 64 bits. */
const WORD_DIGITS: usize = 19;
const TRUE_LENGTH: usize = 4;

/**
 * Writes a column of canonical cells, which lie `step` bytes apart, as PLAIN values and a level for each row. It
 * returns the size of the values, and its result is the count of NULLs.
 */
export function writePlainValues(
  format: PlainFormat,
  scale: i32,
  text: usize,
  cell: usize,
  step: usize,
  rows: usize,
  levels: usize,
  values: usize,
): usize {
  let out = values;
  let nulls: usize = 0;
  for (let row: usize = 0; row < rows; row++, cell += step) {
    const start = load<i32>(cell);
    store<u8>(levels + row, u8(start !== NULL));
    if (start === NULL) nulls++;
    else out = inline.always(writeValue(format, scale, text + start, text + load<i32>(cell, 4), out));
  }
  setResult(0, nulls);
  return out - values;
}

function writeValue(format: PlainFormat, scale: i32, start: usize, end: usize, out: usize): usize {
  switch (format) {
    case PlainFormat.Boolean:
      return put<u8>(out, u8(end - start === TRUE_LENGTH));
    case PlainFormat.Int32:
      return put<i32>(out, inline.always(unscaled(start, end, scale)) as i32);
    case PlainFormat.Int64:
      return put<i64>(out, inline.always(unscaled(start, end, scale)));
    case PlainFormat.BigEndian:
      return inline.always(writeLongDecimal(start, end, scale, out));
    case PlainFormat.Float:
      return put<f32>(out, floatValue(start, end));
    case PlainFormat.Double:
      return put<f64>(out, doubleValue(start, end));
    case PlainFormat.Text:
      return inline.always(copy(start, end, put<u32>(out, (end - start) as u32)));
    case PlainFormat.Bytes:
      return readBinary(start, end, put<u32>(out, ((end - start - 2) >> 1) as u32));
    case PlainFormat.Uuid:
      return readUuid(start, out);
    case PlainFormat.Date:
      inline.always(readMoment(start, end));
      return put<i32>(out, days);
    case PlainFormat.Time:
      readTime(start, end);
      return put<i64>(out, inUnits(seconds as i64, scale));
    default:
      inline.always(readMoment(start, end));
      return put<i64>(out, inUnits((days as i64) * SECONDS_PER_DAY + seconds, scale));
  }
}

function put<T>(out: usize, value: T): usize {
  store<T>(out, value);
  return out + sizeof<T>();
}

/** Whole seconds and `nanos`, in microseconds or nanoseconds. */
function inUnits(whole: i64, scale: i32): i64 {
  return scale === 6 ? whole * 1_000_000 + nanos / 1000 : whole * 1_000_000_000 + nanos;
}

/** A number of up to 18 digits, or a LONG, without its point. It has exactly `scale` places. */
function unscaled(start: usize, end: usize, scale: i32): i64 {
  if (scale === 0) return inline.always(integerValue(start, end));
  const isNegative = load<u8>(start) === MINUS;
  const whole = digitsValue(start + (isNegative as usize), end - scale - 1);
  const size = (whole * tenTo(scale) + digitsValue(end - scale, end)) as i64;
  return select<i64>(-size, size, isNegative);
}

/** The number that `appendDigits` builds. */
let high: u64 = 0;
let low: u64 = 0;

function appendDigits(start: usize, end: usize): void {
  for (; start < end; start += WORD_DIGITS) {
    const count = min(end - start, WORD_DIGITS);
    const factor = tenTo(count as i32);
    const digits = inline.always(digitsValue(start, start + count));
    const carried = inline.always(multiplyHigh(low, factor));
    low = low * factor + digits;
    high = high * factor + carried + u64(low < digits);
  }
}

function writeLongDecimal(start: usize, end: usize, scale: i32, out: usize): usize {
  const isNegative = load<u8>(start) === MINUS;
  const first = start + (isNegative as usize);
  const point = end - scale - usize(scale > 0);
  high = 0;
  if (point - first + scale <= WORD_DIGITS) {
    low =
      inline.always(digitsValue(first, point)) * tenTo(scale) + inline.always(digitsValue(end - scale, end));
  } else {
    const head = min(first + WORD_DIGITS, point);
    low = inline.always(digitsValue(first, head));
    if (head < point) appendDigits(head, point);
    inline.always(appendDigits(end - scale, end));
  }
  const upper = select<u64>(~high + u64(low === 0), high, isNegative);
  const value = i64x2.replace_lane(i64x2.splat(select<u64>(0 - low, low, isNegative)), 1, upper);
  v128.store(out, inline.always(reversed(value)));
  return out + VECTOR;
}

/** Packs `count` bytes of 0 or 1 into bits in place, lowest bit first. The last byte is filled with zeros. */
export function packBits(flags: usize, count: usize): void {
  v128.store(flags + count, i8x16.splat(0));
  for (let at: usize = 0; at < count; at += VECTOR)
    store<u16>(flags + (at >> 3), i8x16.bitmask(i8x16.shl(v128.load(flags + at), 7)));
}
