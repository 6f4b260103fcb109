import type { Fault } from '../../../core/fault.js';
import { readIso } from '../../../core/time/iso.js';
import { Moment } from '../../../core/time/moment.js';
import { isNumber, type TypeName } from '../../../core/types.js';
import { typeOfValue } from '../../value-text.js';
import { canonicalReader } from './canonical.js';

// A code is a string that `<` and `===` compare as the values do: NULL lowest, text by code point, NaN highest.
// No code is the start of another, so the codes of several columns are simply joined.

export type Coder = (value: unknown) => string | Fault;

/** The types within which values compare, each by the widest of its family. */
export type Kind = keyof typeof CODES;

export const NULL_CODE = '0';

/** Each starts with a letter of its own, which keeps the kinds apart where no model says which is meant. */
const CODES = {
  BOOLEAN: (text: string) => `b${text[0]}`,
  DECIMAL: numberCode,
  TEXT: textCode,
  UUID: (text: string) => `u${text}`,
  BINARY: (text: string) => `x${text}\0`,
  TIME: (text: string) => `c${momentCode(text)}`,
  DATETIME: (text: string) => `d${momentCode(text)}`,
  TIMESTAMPTZ: (text: string) => `i${momentCode(text)}`,
};

export function kindOf(type: TypeName): Kind {
  if (isNumber(type)) return 'DECIMAL';
  return type === 'JSON' ? 'TEXT' : type === 'DATE' ? 'DATETIME' : (type as Kind);
}

/** Without a type, each value has that of its JavaScript form. */
export function coderFor(type: TypeName | undefined, column: string): Coder {
  if (type === undefined) {
    const coders: Partial<Record<TypeName, Coder>> = {};
    return (value) => {
      const own = typeOfValue(value);
      return (coders[own] ??= coderFor(own, column))(value);
    };
  }
  const kind = kindOf(type);
  const read = canonicalReader(type === 'DATE' ? type : kind, column);
  const code = CODES[kind];
  return (value) => {
    if (kind === 'DECIMAL' && (typeof value === 'bigint' || Number.isSafeInteger(value)))
      return code(String(value));
    const text = read(value);
    return typeof text === 'string' ? code(text) : (text ?? NULL_CODE);
  };
}

// oxlint-disable-next-line no-control-regex
const OUT_OF_PLACE = /[\0\u0001\uD800-\uFFFF]/g;

/** NUL is left for the end, and surrogates go above the rest of UTF-16, as their code points do. */
function textCode(text: string): string {
  return `t${text.replace(OUT_OF_PLACE, inPlace)}\0`;
}

function inPlace(character: string): string {
  const unit = character.charCodeAt(0);
  if (unit < 2) return `\u0001${unit}`;
  return String.fromCharCode(unit < 0xe000 ? unit + 0x2000 : unit - 0x800);
}

const WORDS = new Map([
  ['-Infinity', 'n1'],
  ['-infinity', 'n1'],
  ['Infinity', 'n4'],
  ['infinity', 'n4'],
  ['NaN', 'n5'],
]);

/** The count of digits before the point, and then the digits. Below zero they are all turned over. */
function numberCode(text: string): string {
  if (text.charCodeAt(text.length - 1) > 0x39) return WORDS.get(text)!;
  const start = text[0] === '-' ? 1 : 0;
  const point = text.indexOf('.');
  let end = text.length;
  if (point >= 0) while (end > point && text.charCodeAt(end - 1) <= 0x30) end--;
  const whole = (point < 0 ? end : point) - start;
  const count = whole < 0xff ? String.fromCharCode(whole) : `\xFF${String(whole).padStart(6, '0')}`;
  const size = `${count}${text.slice(start, end)}\0`;
  if (start === 0) return `n3${size}`;
  let turned = 'n2';
  for (let at = 0; at < size.length; at++) turned += String.fromCharCode(0xff - size.charCodeAt(at));
  return turned;
}

const moment = new Moment();
const scratch = Buffer.alloc(64);

function momentCode(text: string): string {
  if (!readIso(scratch, 0, scratch.write(text, 'latin1'), moment)) return numberCode(text);
  const sign = moment.negative ? -1 : 1;
  return numberCode(String(sign * moment.seconds)) + numberCode(String(sign * moment.nanos));
}
