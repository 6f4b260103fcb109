import {
  BACKSLASH,
  equalTo,
  firstLane,
  LOWER_CASE,
  MINUS,
  VECTOR,
  within,
  writeBoolean,
  ZERO,
} from '../values/bytes';
import { firstUuidDigits, lastUuidDigits, LETTER_X, UUID_LENGTH } from '../values/hex';
import { DECLINED, KEPT } from './outcomes';

const LETTER_A: u8 = 0x61;

// The words of booleans, as little-endian numbers.
const TRUE: u64 = 0x65_75_72_74;
const FALSE: u64 = 0x65_73_6c_61_66;
const YES: u64 = 0x73_65_79;
const NO: u64 = 0x6f_6e;
const T: u64 = 0x74;
const F: u64 = 0x66;
const ONE: u64 = 0x31;

export function checkBoolean(start: usize, end: usize, out: usize, isStrict: bool): usize {
  if (end - start > 5) return DECLINED;
  const mask = ((1 as u64) << (8 * ((end - start) as u64))) - 1;
  const given = load<u64>(start) & mask;
  // The tests have no branches, since a column's values may alternate at random.
  const word = given | (0x20_20_20_20_20 & mask);
  let isTrue = i32(word === TRUE);
  let isFalse = i32(word === FALSE);
  if ((isTrue | isFalse) !== 0) return given === word ? KEPT : inline.always(writeBoolean(out, isTrue !== 0));
  const isOneByte = i32(end - start === 1);
  isTrue = i32(word === T) | i32(word === YES) | (isOneByte & i32(given === ONE));
  isFalse = i32(word === F) | i32(word === NO) | (isOneByte & i32(given === ZERO));
  return isStrict || (isTrue | isFalse) === 0 ? DECLINED : inline.always(writeBoolean(out, isTrue !== 0));
}

export function checkText(start: usize, end: usize, mostCharacters: i64, mostBytes: i64): usize {
  let characters = (end - start) as i64;
  if (characters > mostBytes) return DECLINED;
  for (let at = start; characters > mostCharacters && at < end; at += VECTOR) {
    const continuations = i8x16.bitmask(within(v128.load(at), 0x80, 0x40));
    characters -= popcnt(continuations & ((1 << (min(end - at, VECTOR) as i32)) - 1));
  }
  return characters > mostCharacters ? DECLINED : KEPT;
}

/** The lanes that are hexadecimal digits of either case. */
export function hexDigits(vector: v128): v128 {
  return v128.or(within(vector, ZERO, 10), within(v128.or(vector, i8x16.splat(LOWER_CASE)), LETTER_A, 6));
}

function lowerHexDigits(vector: v128): v128 {
  return v128.or(within(vector, ZERO, 10), within(vector, LETTER_A, 6));
}

/** Digits, dashes and `\x` stay as they are. */
function inLowerCase(start: usize, end: usize, out: usize): usize {
  for (let at: usize = 0; at < end - start; at += VECTOR) {
    const vector = v128.load(start + at);
    const capitals = within(vector, LETTER_A - LOWER_CASE, 6);
    v128.store(out + at, v128.or(vector, v128.and(capitals, i8x16.splat(LOWER_CASE))));
  }
  return out + (end - start);
}

export function checkUuid(start: usize, end: usize, out: usize): usize {
  const dashesFrom8 = 0b1000_0100_0010_0001;
  if (end - start !== UUID_LENGTH || i8x16.bitmask(equalTo(v128.load(start, 8), MINUS)) !== dashesFrom8)
    return DECLINED;
  const first = firstUuidDigits(start);
  const last = lastUuidDigits(start);
  if (i8x16.all_true(v128.and(lowerHexDigits(first), lowerHexDigits(last)))) return KEPT;
  return i8x16.all_true(v128.and(hexDigits(first), hexDigits(last)))
    ? inLowerCase(start, end, out)
    : DECLINED;
}

export function checkBinary(start: usize, end: usize, out: usize, mostBytes: i64): usize {
  if (((end - start) & 1) !== 0 || (((end - start - 2) >> 1) as i64) > mostBytes) return DECLINED;
  if (load<u8>(start) !== BACKSLASH || load<u8>(start, 1) !== LETTER_X) return DECLINED;
  let at = start + 2;
  while (at < end && i8x16.all_true(lowerHexDigits(v128.load(at)))) at += VECTOR;
  if (at + firstLane(v128.not(lowerHexDigits(v128.load(at)))) >= end) return KEPT;
  while (at < end && i8x16.all_true(hexDigits(v128.load(at)))) at += VECTOR;
  return at + firstLane(v128.not(hexDigits(v128.load(at)))) >= end ? inLowerCase(start, end, out) : DECLINED;
}
