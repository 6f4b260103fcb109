import { BinaryFormat, TuplesEnd } from '../lib/core/kernel-codes';
import { copy, CR, NULL, writeBoolean, writeWord } from './values/bytes';
import { writeBinary, writeUuid } from './values/hex';
import { writeInteger } from './values/integers';
import { EPOCH_DAY, loadBig, MICROS_PER_SECOND, mostNumericBytes, writeNumeric } from './values/postgres';
import { setResult } from './values/results';
import { MOST_TIME_BYTES, SECONDS_PER_DAY, writeDate, writeMoment, writeTime } from './values/times';
import { writeDouble, writeFloat } from './values/write-float';

const MESSAGE_HEADER: usize = 5;
const TRAILER: i16 = -1;
const MICROS_PER_DAY: i64 = MICROS_PER_SECOND * SECONDS_PER_DAY;

/**
 * Writes the whole tuples of a binary COPY as canonical cells, and says why it stopped. The results are the rows and the
 * addresses reached in the input and in the text. If the input ends inside a value, its offset in its tuple, its length
 * and its column follow.
 */
export function readTuples(
  from: usize,
  limit: usize,
  formats: usize,
  width: i32,
  text: usize,
  textLimit: usize,
  cells: usize,
  mostRows: i32,
): TuplesEnd {
  let out = text;
  for (let rows = 0; rows <= mostRows; rows++) {
    setResult(0, rows);
    setResult(1, from);
    setResult(2, out);
    setResult(3, 0);
    setResult(4, 0);
    if (rows === mostRows) break;
    const first = from;
    // CRs have replaced the header of a message.
    if (load<u8>(from) === CR) from += MESSAGE_HEADER;
    if (from + 2 > limit) return TuplesEnd.Input;
    const count = loadBig<i16>(from);
    if (count !== width) return count === TRAILER ? TuplesEnd.Trailer : TuplesEnd.Malformed;
    from += 2;

    for (let column = 0; column < width; column++, cells += 8) {
      if (from + 4 > limit) return TuplesEnd.Input;
      const length = loadBig<i32>(from);
      from += 4;
      if (length < 0) {
        store<i32>(cells, NULL);
        continue;
      }
      if ((length as usize) > limit - from) {
        setResult(3, from - first);
        setResult(4, length);
        setResult(5, column);
        return TuplesEnd.Input;
      }
      const format = load<u8>(formats + column);
      if (inline.always(mostBytes(format, from, length)) > textLimit - out) return TuplesEnd.Text;
      store<i32>(cells, out - text);
      out = inline.always(writeValue(format, from, from + length, out));
      store<i32>(cells, out - text, 4);
      from += length;
    }
  }
  return TuplesEnd.Rows;
}

function mostBytes(format: BinaryFormat, start: usize, length: usize): usize {
  if (format === BinaryFormat.Numeric) return mostNumericBytes(start);
  return (length << (u32(format === BinaryFormat.Bytes) as usize)) + MOST_TIME_BYTES;
}

function writeValue(format: BinaryFormat, start: usize, end: usize, out: usize): usize {
  switch (format) {
    case BinaryFormat.Jsonb:
      return copy(min(start + 1, end), end, out);
    case BinaryFormat.Boolean:
      return writeBoolean(out, load<u8>(start) !== 0);
    case BinaryFormat.Int16:
      return writeInteger(out, loadBig<i16>(start));
    case BinaryFormat.Int32:
      return writeInteger(out, loadBig<i32>(start));
    case BinaryFormat.Int64:
      return writeInteger(out, loadBig<i64>(start));
    case BinaryFormat.Float32:
      return writeFloat(out, reinterpret<f32>(loadBig<u32>(start)));
    case BinaryFormat.Float64:
      return writeDouble(out, reinterpret<f64>(loadBig<u64>(start)));
    case BinaryFormat.Numeric:
      return writeNumeric(out, start, end);
    case BinaryFormat.Date: {
      const day = loadBig<i32>(start);
      if (day === i32.MIN_VALUE || day === i32.MAX_VALUE) return writeInfinity(out, day < 0);
      return writeDate(out, day + EPOCH_DAY);
    }
    case BinaryFormat.Time: {
      const micros = loadBig<i64>(start);
      const second = wholeSeconds(micros);
      return writeTime(out, second, nanosAfter(micros, second));
    }
    case BinaryFormat.Timestamp:
    case BinaryFormat.Instant:
      return writeTimestamp(out, loadBig<i64>(start), format === BinaryFormat.Instant);
    case BinaryFormat.Uuid:
      return writeUuid(out, start);
    case BinaryFormat.Bytes:
      return writeBinary(out, start, end);
    default:
      return inline.always(copy(start, end, out));
  }
}

function writeTimestamp(out: usize, micros: i64, isInstant: bool): usize {
  if (micros === i64.MIN_VALUE || micros === i64.MAX_VALUE) return writeInfinity(out, micros < 0);
  let day = micros / MICROS_PER_DAY;
  day -= i64(day * MICROS_PER_DAY > micros);
  const inDay = micros - day * MICROS_PER_DAY;
  const second = wholeSeconds(inDay);
  return writeMoment(out, (day as i32) + EPOCH_DAY, second, nanosAfter(inDay, second), isInstant);
}

/** For a day's microseconds. A million is 64 times 15,625, so this needs no division of 64 bits. */
function wholeSeconds(micros: i64): u32 {
  return ((micros >> 6) as u32) / 15_625;
}

function nanosAfter(micros: i64, second: u32): u32 {
  return ((micros - MICROS_PER_SECOND * second) as u32) * 1000;
}

function writeInfinity(out: usize, isNegative: bool): usize {
  return writeWord(out, isNegative ? '-infinity' : 'infinity');
}
