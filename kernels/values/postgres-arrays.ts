import { BinaryFormat } from '../../lib/core/kernel-codes';
import { checkInteger } from '../checks/numbers';
import { DECLINED, KEPT } from '../checks/outcomes';
import { checkUuid } from '../checks/texts';
import {
  BACKSLASH,
  COMMA,
  copy,
  equalTo,
  firstLane,
  OPEN_BRACE,
  QUOTE,
  SPACE,
  VECTOR,
  within,
} from './bytes';
import { readUuid } from './hex';
import { integerValue } from './integers';
import { storeBig } from './postgres';
import { parseFloat, parsedValue } from './read-float';

// Nothing has checked an array's literal, so any but the plainest is left for the server to read or refuse.

const CLOSE_BRACE: u8 = 0x7d;
const NULL_WORD: u32 = 0x6c_6c_75_6e;

/** Writes a literal of one dimension as a binary array, and returns the address after it, or DECLINED. */
export function toArray(format: BinaryFormat, start: usize, end: usize, out: usize): usize {
  const last = end - 1;
  if (last <= start || load<u8>(start) !== OPEN_BRACE || load<u8>(last) !== CLOSE_BRACE) return DECLINED;
  // The header has the dimensions, a flag for NULLs that the server works out itself, and the elements' type.
  const isEmpty = start + 1 === last;
  out = storeBig<u32>(storeBig<u32>(storeBig<u32>(out, u32(!isEmpty)), 0), typeIdOf(format));
  if (isEmpty) return out;

  // The dimension has a length and a first index.
  let next = storeBig<u32>(out + 4, 1);
  let count: u32 = 0;
  for (let at = start + 1; at <= last; at = elementEnd + 1, count++) {
    next = inline.always(writeElement(format, at, last, next));
    if (next === DECLINED || (elementEnd < last && load<u8>(elementEnd) !== COMMA)) return DECLINED;
  }
  storeBig<u32>(out, count);
  return next;
}

/** Where the text of the last element ended. */
let elementEnd: usize = 0;

/** Writes the element's length and value. */
function writeElement(format: BinaryFormat, start: usize, last: usize, out: usize): usize {
  let end: usize;
  if (load<u8>(start) === QUOTE) end = isText(format) ? unquote(start + 1, last, out + 4) : DECLINED;
  else {
    elementEnd = inline.always(skipBare(start, last));
    if (elementEnd === start) return DECLINED;
    if (elementEnd === start + 4 && (load<u32>(start) | 0x20_20_20_20) === NULL_WORD)
      return storeBig<i32>(out, -1);
    end = inline.always(writeBare(format, start, elementEnd, out + 4));
  }
  if (end !== DECLINED) storeBig<u32>(out, (end - out - 4) as u32);
  return end;
}

function skipBare(at: usize, last: usize): usize {
  let plain: usize;
  do {
    const vector = v128.load(at);
    const quoting = v128.or(equalTo(vector, QUOTE), equalTo(vector, BACKSLASH));
    const braces = v128.or(equalTo(vector, OPEN_BRACE), equalTo(vector, CLOSE_BRACE));
    const breaks = v128.or(equalTo(vector, COMMA), within(vector, 0, SPACE + 1));
    at += plain = firstLane(v128.or(v128.or(quoting, braces), breaks));
  } while (plain === VECTOR);
  return min(at, last);
}

function unquote(at: usize, last: usize, out: usize): usize {
  for (; at < last; at++) {
    const byte = load<u8>(at);
    if (byte === QUOTE) {
      elementEnd = at + 1;
      return out;
    }
    store<u8>(out++, byte === BACKSLASH ? load<u8>(++at) : byte);
  }
  return DECLINED;
}

function writeBare(format: BinaryFormat, start: usize, end: usize, out: usize): usize {
  switch (format) {
    case BinaryFormat.Boolean: {
      const letter = load<u8>(start);
      store<u8>(out, u8(letter === 0x74));
      return end === start + 1 && (letter === 0x74 || letter === 0x66) ? out + 1 : DECLINED;
    }
    case BinaryFormat.Int16:
      if (checkInteger(start, end, i16.MIN_VALUE, i16.MAX_VALUE) !== KEPT) return DECLINED;
      return storeBig<i16>(out, integerValue(start, end) as i16);
    case BinaryFormat.Int32:
      if (inline.always(checkInteger(start, end, i32.MIN_VALUE, i32.MAX_VALUE)) !== KEPT) return DECLINED;
      return storeBig<i32>(out, inline.always(integerValue(start, end)) as i32);
    case BinaryFormat.Int64:
      if (checkInteger(start, end, i64.MIN_VALUE, i64.MAX_VALUE) !== KEPT) return DECLINED;
      return storeBig<i64>(out, integerValue(start, end));
    case BinaryFormat.Float32:
      return parseFloat(start, end, true)
        ? storeBig<u32>(out, reinterpret<u32>(parsedValue() as f32))
        : DECLINED;
    case BinaryFormat.Float64:
      return parseFloat(start, end, false) ? storeBig<u64>(out, reinterpret<u64>(parsedValue())) : DECLINED;
    case BinaryFormat.Uuid:
      return checkUuid(start, end, out) === KEPT ? readUuid(start, out) : DECLINED;
    default:
      return copy(start, end, out);
  }
}

function isText(format: BinaryFormat): bool {
  return format === BinaryFormat.Text || format === BinaryFormat.Varchar;
}

/** The ids of built-in types never change. */
function typeIdOf(format: BinaryFormat): u32 {
  switch (format) {
    case BinaryFormat.Boolean:
      return 16;
    case BinaryFormat.Int16:
      return 21;
    case BinaryFormat.Int32:
      return 23;
    case BinaryFormat.Int64:
      return 20;
    case BinaryFormat.Float32:
      return 700;
    case BinaryFormat.Float64:
      return 701;
    case BinaryFormat.Uuid:
      return 2950;
    case BinaryFormat.Varchar:
      return 1043;
    default:
      return 25;
  }
}
