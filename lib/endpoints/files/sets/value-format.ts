import { quoted, WindlassError } from '../../../core/errors.js';
import { advice } from '../../../core/options/advice.js';
import { DatePattern } from '../../../core/time/date-pattern.js';
import { readIso } from '../../../core/time/iso.js';
import { Moment } from '../../../core/time/moment.js';
import { type Column, hasDate, isNumber } from '../../../core/types.js';

type Spell = (text: string) => string;

const NUMBER_FORMAT = /^([^#0,.%;'E]*)([#,]*[0,]{0,21})(?:\.(0{0,20})(#{0,20}))?([^#0,.%;'E]*)$/;

/** Formats canonical values with a Java pattern. A value that it cannot format, such as NaN, goes to `otherwise`. */
export function valueFormat({ name, type }: Column, format: string, otherwise: Spell): Spell {
  if (isNumber(type)) return numberFormat(format, otherwise);
  if (hasDate(type)) return dateFormat(format, otherwise);
  const message = `the format ${quoted(format)} needs a date or a number, but column ${quoted(name)} is ${type}`;
  throw new WindlassError(
    'USAGE',
    `${message}; to give it a type, use a model or ${advice('in', 'date', 'PATTERN')}`,
  );
}

function dateFormat(format: string, otherwise: Spell): Spell {
  const pattern = new DatePattern(format, true);
  const moment = new Moment();
  const bytes = Buffer.alloc(Math.max(pattern.maxBytes, 64));
  return (text) =>
    readIso(bytes, 0, bytes.write(text), moment) && moment.year >= 1
      ? bytes.toString('utf8', 0, pattern.write(bytes, 0, moment))
      : otherwise(text);
}

function numberFormat(format: string, otherwise: Spell): Spell {
  const [, prefix, whole = '', fixed = '', optional = '', suffix] = NUMBER_FORMAT.exec(format) ?? [];
  if (!/^[#0]+$|,[#0]{3}$/.test(whole) || fixed.length + optional.length > 20)
    throw new WindlassError('USAGE', `${quoted(format)} is not a number format such as 000, #,##0 or 0.0#`);
  const digits = new Intl.NumberFormat('en-US', {
    useGrouping: whole.includes(','),
    minimumIntegerDigits: Math.max(1, whole.replace(/[^0]/g, '').length),
    minimumFractionDigits: fixed.length,
    maximumFractionDigits: fixed.length + optional.length,
    roundingMode: 'halfEven',
  });
  return (text) => {
    if (!Number.isFinite(Number(text))) return otherwise(text);
    const sign = text.startsWith('-') ? '-' : '';
    return `${sign}${prefix}${digits.format(text.slice(sign.length) as `${number}`)}${suffix}`;
  };
}
