import { quoted } from '../../../lib/core/errors.js';
import { parseDecimal, survivesAsNumber, withoutTrailingZeros } from '../../../lib/core/numbers.js';
import { exactJsonNumbers, type Validator } from '../../shared/validators.js';
import { BEYOND_BMP, membersOf } from './enums.js';

// Values that the server would store as something else, without a warning.

/** The server takes another case or accent for a member, and a number for a member's position. */
export function membersOnly(declaration: string, isSet: boolean): Validator {
  const members = membersOf(declaration);
  const known = new Set(members);
  const refusal = `is not ${isSet ? 'a list' : 'one'} of ${members.slice(0, 10).map(quoted).join(', ')}${members.length > 10 ? ', ...' : ''}`;
  return (text) => {
    const given = isSet ? text.split(',') : [text];
    if ((isSet && text === '') || given.every((member) => known.has(member))) return undefined;
    return BEYOND_BMP.test(text) && members.some((member) => member.includes('?'))
      ? `${refusal}; an account without SELECT on the column sees an emoji there as "?"`
      : refusal;
  };
}

/** For a column that was declared ASCII from a sample. The server would refuse too, but too late to guess again. */
export const asciiOnly: Validator = (text) =>
  Buffer.byteLength(text) === text.length ? undefined : 'has a character that is not ASCII';

export function bitsOnly(count: number): Validator {
  return (text) =>
    text.length === count && /^[01]*$/.test(text) ? undefined : `is not ${count} bits, each 0 or 1`;
}

/** BINARY(N) pads with zeros. */
export function bytesAtLeast(count: number): Validator {
  return (text) =>
    text.length / 2 - 1 < count ? `is shorter than ${count} bytes, and the column would pad it` : undefined;
}

/** The server would take a small number for a two-digit year. */
export const fullYears: Validator = (text) =>
  Number(text) >= 1901 && Number(text) <= 2155 ? undefined : 'is not a year from 1901 to 2155';

/** FLOAT(M,D) and DOUBLE(M,D) round. */
export function placesAtMost(places: number): Validator {
  return (text) =>
    -withoutTrailingZeros(parseDecimal(text)!).exponent > places
      ? `has more than the column's ${places} decimal places`
      : undefined;
}

/** MySQL's JSON keeps a number as a 64-bit integer or a double. */
export const jsonNumbersSurvive = exactJsonNumbers((token) => {
  if (/^[\d.-]{1,15}$/.test(token)) return true;
  if (/^\d{1,20}$/.test(token) && BigInt(token) < 2n ** 64n) return true;
  const number = parseDecimal(token)!;
  return Math.abs(number.exponent) <= 400 && survivesAsNumber(number, /^-?\d+$/.test(token));
}, 'LONGTEXT');
