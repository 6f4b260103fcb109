import { WindlassError } from '../../core/errors.js';
import { EXTENDED_TYPES, isTemporal, type Model } from '../../core/types.js';
import type { DmdlColumn } from './to-column.js';

/** The most that the reader takes for a whole number, and for the places of a DECIMAL without a precision. */
const MAX_INTEGER = 999_999_999;
const MAX_FREE_SCALE = 1000;

const INDENT = '    ';

type Limits = Pick<DmdlColumn, 'length' | 'precision' | 'scale'>;

/** DMDL that reads back as the same columns and key. What its grammar lacks goes into `@windlass` attributes. */
export function printDmdl({
  name = '',
  columns,
  key = [],
}: Pick<Model, 'name' | 'key'> & { readonly columns: readonly DmdlColumn[] }): string {
  const properties = propertyNames(columns.map((column) => column.name));
  const keyed = key.map((part) => properties[columns.findIndex((column) => column.name === part)]);
  return [
    ...(keyed.length > 0 ? [`@windlass.key(columns = {${keyed.join(', ')}})`] : []),
    `${dmdlName(name, 'model') ?? 'record'} = {`,
    ...columns.flatMap((column, at) => propertyLines(column, properties[at]!)).map((line) => INDENT + line),
    '};',
  ].join('\n');
}

function propertyLines(column: DmdlColumn, property: string): string[] {
  const { name, type, nullable, native, seenScale } = column;
  if (name === '')
    throw new WindlassError('COLUMN_MISMATCH', 'a column has an empty name, which a model cannot hold');
  const isExtended = EXTENDED_TYPES.includes(type);
  const limits = limitsOf(column);
  const elements = Object.entries({
    name: name === property ? undefined : name,
    type: isExtended ? type : undefined,
    nullable: nullable === false ? false : undefined,
    ...limits,
    seen_scale: type === 'DECIMAL' && limits.scale === undefined ? seenScale : undefined,
    database: native?.database,
    declaration: native?.declaration,
  }).flatMap(([element, value]) => (value === undefined ? [] : [`${element} = ${literal(value)}`]));
  return [
    ...(elements.length > 0 ? [`@windlass.column(${elements.join(', ')})`] : []),
    `${property} : ${isExtended ? 'TEXT' : type};`,
  ];
}

/** Replaces a limit that DMDL cannot state with the nearest one that holds the same values. */
function limitsOf({ type, length, precision, scale }: DmdlColumn): Limits {
  if (type === 'TEXT' || type === 'BINARY')
    return length !== undefined && length >= 0 && length <= MAX_INTEGER ? { length } : {};
  if (isTemporal(type) && type !== 'DATE') return scale !== undefined && scale >= 0 ? { scale } : {};
  if (type !== 'DECIMAL') return {};
  const places = Math.max(scale ?? 0, 0);
  if (precision === undefined) return scale === undefined || places > MAX_FREE_SCALE ? {} : { scale: places };
  const digits = Math.max(precision - (scale ?? 0), 0) + places;
  return digits >= 1 && digits <= MAX_INTEGER ? { precision: digits, scale: places } : {};
}

function literal(value: string | number | boolean): string {
  if (typeof value !== 'string') return String(value).toUpperCase();
  // DMDL accepts all of JSON's escapes. JSON leaves some control and formatting characters unescaped, so escape those
  // too.
  return JSON.stringify(value).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) =>
    character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );
}

/** Makes unique DMDL names. A name that is already valid is kept, even if an earlier name converts to it. */
function propertyNames(names: readonly string[]): string[] {
  const folded = names.map((name, at) => dmdlName(name, 'column') ?? `column${at + 1}`);
  const taken = new Set(names.filter((name, at) => name === folded[at]));
  return folded.map((wanted, at) => {
    if (wanted === names[at]) return wanted;
    let name = wanted;
    for (let count = 2; taken.has(name); count++) name = `${wanted}_${count}`;
    taken.add(name);
    return name;
  });
}

/** Lower snake case, or nothing for a name with no Latin letter or digit. */
function dmdlName(text: string, beforeDigit: string): string | undefined {
  const name = text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/([a-z\d])(?=[A-Z])/g, '$1_')
    .toLowerCase()
    .match(/[a-z\d]+/g)
    ?.join('_');
  return name?.replace(/^(?=\d)/, `${beforeDigit}_`);
}
