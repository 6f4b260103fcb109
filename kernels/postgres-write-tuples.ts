import { BinaryFormat } from '../lib/core/kernel-codes';
import { DECLINED } from './checks/outcomes';
import { copy, NULL } from './values/bytes';
import { readBinary, readUuid } from './values/hex';
import { integerValue } from './values/integers';
import { EPOCH_DAY, isMinus, JSONB_VERSION, MICROS_PER_SECOND, storeBig, toNumeric } from './values/postgres';
import { toArray } from './values/postgres-arrays';
import { doubleValue, floatValue } from './values/read-float';
import { days, isInfinite, nanos, readMoment, readTime, seconds, SECONDS_PER_DAY } from './values/times';

/**
 * Writes rows of canonical cells as the tuples of a binary COPY, and returns the address after them, or
 * DECLINED for the sake of an array. Without `hasCounts` they are the elements of an array.
 */
export function writeTuples(
  text: usize,
  cells: usize,
  rows: i32,
  width: i32,
  formats: usize,
  hasCounts: bool,
  out: usize,
): usize {
  for (let row = 0; row < rows; row++) {
    if (hasCounts) out = storeBig<i16>(out, width as i16);
    for (let column = 0; column < width; column++, cells += 8) {
      const start = load<i32>(cells);
      if (start === NULL) {
        out = storeBig<i32>(out, -1);
        continue;
      }
      const format = load<u8>(formats + column);
      const end = inline.always(writeValue(format, text + start, text + load<i32>(cells, 4), out + 4));
      if (end === DECLINED) return DECLINED;
      inline.always(storeBig<u32>(out, (end - out - 4) as u32));
      out = end;
    }
  }
  return out;
}

function writeValue(format: BinaryFormat, start: usize, end: usize, out: usize): usize {
  switch (format) {
    case BinaryFormat.Jsonb:
      store<u8>(out, JSONB_VERSION);
      return copy(start, end, out + 1);
    case BinaryFormat.Boolean:
      store<u8>(out, u8(end - start === 4));
      return out + 1;
    case BinaryFormat.Int16:
      return storeBig<i16>(out, integerValue(start, end) as i16);
    case BinaryFormat.Int32:
      return storeBig<i32>(out, inline.always(integerValue(start, end)) as i32);
    case BinaryFormat.Int64:
      return storeBig<i64>(out, inline.always(integerValue(start, end)));
    case BinaryFormat.Float32:
      return storeBig<u32>(out, reinterpret<u32>(floatValue(start, end)));
    case BinaryFormat.Float64:
      return storeBig<u64>(out, reinterpret<u64>(doubleValue(start, end)));
    case BinaryFormat.Numeric:
      return toNumeric(start, end, out);
    case BinaryFormat.Date:
      if (isInfinite(end)) return storeBig<i32>(out, isMinus(start) ? i32.MIN_VALUE : i32.MAX_VALUE);
      readMoment(start, end);
      return storeBig<i32>(out, days - EPOCH_DAY);
    case BinaryFormat.Time:
      readTime(start, end);
      return storeBig<i64>(out, microsAfter(0));
    case BinaryFormat.Timestamp:
    case BinaryFormat.Instant:
      if (isInfinite(end)) return storeBig<i64>(out, isMinus(start) ? i64.MIN_VALUE : i64.MAX_VALUE);
      readMoment(start, end);
      return storeBig<i64>(out, microsAfter(days - EPOCH_DAY));
    case BinaryFormat.Uuid:
      return readUuid(start, out);
    case BinaryFormat.Bytes:
      return readBinary(start, end, out);
    default:
      if (format >= BinaryFormat.Array) return toArray(format - BinaryFormat.Array, start, end, out);
      return inline.always(copy(start, end, out));
  }
}

function microsAfter(day: i32): i64 {
  return ((day as i64) * SECONDS_PER_DAY + seconds) * MICROS_PER_SECOND + nanos / 1000;
}
