import {
  BACKSLASH,
  COLON,
  COMMA,
  CR,
  equalTo,
  firstLane,
  LETTER_E,
  LF,
  LOWER_CASE,
  MINUS,
  OPEN_BRACE,
  PLUS,
  POINT,
  QUOTE,
  SPACE,
  TAB,
  VECTOR,
  within,
  ZERO,
} from '../values/bytes';
import { skipDigits } from '../values/integers';
import { DECLINED, KEPT } from './outcomes';
import { hexDigits } from './texts';

// Each `skip` function returns the address after what it takes, or DECLINED.

const OPEN_BRACKET: u8 = 0x5b;
/** From an opening bracket or brace to its closing one. */
const TO_CLOSING: u8 = 2;
const LETTER_U: u8 = 0x75;
const MOST_DEPTH = 64;

export function checkJson(start: usize, end: usize): usize {
  const last = skipValue(skipSpace(start, end), end, 0);
  return last !== DECLINED && skipSpace(last, end) === end ? KEPT : DECLINED;
}

function skipValue(at: usize, end: usize, depth: i32): usize {
  if (at >= end) return DECLINED;
  const first = load<u8>(at);
  if (first === QUOTE) return skipString(at, end);
  if (first !== OPEN_BRACE && first !== OPEN_BRACKET)
    return first > COLON ? skipWord(at, end) : skipNumber(at, end);
  if (depth === MOST_DEPTH) return DECLINED;
  at = inline.always(skipSpace(at + 1, end));
  if (at < end && load<u8>(at) === first + TO_CLOSING) return at + 1;
  while (at < end) {
    if (first === OPEN_BRACE) {
      if (load<u8>(at) !== QUOTE || (at = skipString(at, end)) === DECLINED) break;
      at = inline.always(skipSpace(at, end));
      if (at >= end || load<u8>(at) !== COLON) break;
      at = inline.always(skipSpace(at + 1, end));
    }
    if ((at = skipValue(at, end, depth + 1)) === DECLINED) break;
    at = inline.always(skipSpace(at, end));
    if (at < end && load<u8>(at) === first + TO_CLOSING) return at + 1;
    if (at >= end || load<u8>(at) !== COMMA) break;
    at = inline.always(skipSpace(at + 1, end));
  }
  return DECLINED;
}

function skipSpace(at: usize, end: usize): usize {
  for (; at < end; at++) {
    const byte = load<u8>(at);
    if (byte > SPACE || (byte !== SPACE && byte !== LF && byte !== CR && byte !== TAB)) break;
  }
  return at;
}

function skipString(at: usize, end: usize): usize {
  for (at++; at < end;) {
    const vector = v128.load(at);
    const plain = firstLane(
      v128.or(within(vector, 0, SPACE), v128.or(equalTo(vector, QUOTE), equalTo(vector, BACKSLASH))),
    );
    at += plain;
    if (plain === VECTOR) continue;
    if (at < end && load<u8>(at) === QUOTE) return at + 1;
    if (load<u8>(at) !== BACKSLASH) break;
    // The characters " \ / b f n r t.
    const escapes = i64x2(0x7472_6e66_622f_5c22, 0x7472_6e66_622f_5c22);
    if (v128.any_true(equalTo(escapes, load<u8>(at, 1)))) at += 2;
    else if (load<u8>(at, 1) === LETTER_U && firstLane(v128.not(hexDigits(v128.load(at, 2)))) >= 4) at += 6;
    else break;
  }
  return DECLINED;
}

function skipWord(at: usize, end: usize): usize {
  const head = load<u32>(at);
  const isTrueOrNull = head === 0x65_75_72_74 || head === 0x6c_6c_75_6e;
  const isFalse = head === 0x73_6c_61_66 && load<u8>(at, 4) === LETTER_E;
  const last = at + (isFalse ? 5 : 4);
  return (isTrueOrNull || isFalse) && last <= end ? last : DECLINED;
}

function skipNumber(start: usize, end: usize): usize {
  const first = start + ((load<u8>(start) === MINUS) as usize);
  let at = skipSomeDigits(first, end);
  if (at === DECLINED || (load<u8>(first) === ZERO && at > first + 1)) return DECLINED;
  if (at < end && load<u8>(at) === POINT && (at = skipSomeDigits(at + 1, end)) === DECLINED) return DECLINED;
  if (at >= end || (load<u8>(at) | LOWER_CASE) !== LETTER_E) return at;
  const sign = load<u8>(at, 1);
  return skipSomeDigits(at + (sign === PLUS || sign === MINUS ? 2 : 1), end);
}

function skipSomeDigits(start: usize, end: usize): usize {
  const last = inline.always(skipDigits(start, end));
  return last > start ? last : DECLINED;
}
