import type { TableColumn } from '../../../lib/core/contracts/table.js';
import type { TargetColumn } from '../../../lib/core/target-column.js';
import { emulatedType } from './emulated-types.js';
import { inCalendar, jsonNumbersSurvive, numberSurvives, placesAtMost } from './validators.js';

/** The one character set in which the server counts bytes as Windlass does. */
export const UTF8 = 'AL32UTF8';

/** The `storage` of a column that Windlass can read but not write, and of one that it can do neither with. */
export const READ_ONLY = new Set(['LONG', 'LONG RAW', 'XMLTYPE', 'ROWID', 'UROWID']);
export const UNKNOWN = 'unknown';

/** Other spellings that a user's own declaration may have. */
const ALIASES: readonly (readonly [RegExp, string])[] = [
  [/^(?:INT|INTEGER|SMALLINT|DEC|DECIMAL|NUMERIC)\b(?! ?\()/, 'NUMBER(38,0)'],
  [/^(?:DEC|DECIMAL|NUMERIC)\b/, 'NUMBER'],
  [/^DOUBLE PRECISION\b/, 'FLOAT(126)'],
  [/^REAL\b/, 'FLOAT(63)'],
  [/^(?:VARCHAR|CHAR(?:ACTER)? VARYING)\b/, 'VARCHAR2'],
  [/^CHARACTER\b/, 'CHAR'],
  [/\( ?\*/, '(38'],
];

/** The types that hold every whole number of up to so many digits. */
const INTEGERS = [
  [2, 'BYTE'],
  [4, 'SHORT'],
  [9, 'INT'],
  [18, 'LONG'],
] as const;

/** What a VARCHAR2 holds whatever its length in characters, unless the catalog says more. */
const USUAL_MAX_BYTES = 4000;

type TypeInfo = Omit<TargetColumn, 'name'> & { readonly storage?: string };

/** Reads a declaration as the catalog, or this driver, or a user spells it. */
export function columnOf(name: string, declaration: string, charset: string): TableColumn {
  const normalized = ALIASES.reduce(
    (text, [alias, usual]) => text.replace(alias, usual),
    declaration.trim().toUpperCase().replace(/\s+/g, ' '),
  );
  const [, word = '', first, second] = /^(LONG RAW|\w*) ?(?:\( ?(\d+)(?: ?, ?(-?\d+))?)?/.exec(normalized)!;
  const [size, scale] = [first, second].map((digits) => (digits === undefined ? undefined : Number(digits)));
  const { storage = word, ...shape } = typeInfoOf(word, size, scale, normalized, charset);
  const emulated = emulatedType(name, declaration);
  return {
    name,
    declaration,
    storage,
    finiteOnly: !word.startsWith('BINARY_'),
    emptyIsNull: !emulated && (shape.type === 'TEXT' || shape.type === 'BINARY'),
    ...(emulated ? { type: emulated, ...(emulated === 'DATE' && { validate: inCalendar }) } : shape),
    ...((storage === UNKNOWN || READ_ONLY.has(storage)) && {
      validate: () => `cannot be written to a column of the type ${declaration}`,
    }),
  };
}

function typeInfoOf(
  word: string,
  size: number | undefined,
  scale: number | undefined,
  normalized: string,
  charset: string,
): TypeInfo {
  switch (word) {
    case 'NUMBER':
      return size === undefined
        ? { type: 'DECIMAL', validate: numberSurvives() }
        : sizedNumber(size, scale ?? 0);
    case 'FLOAT':
      return { type: 'DECIMAL', validate: numberSurvives(Math.ceil((size ?? 126) * Math.log10(2))) };
    case 'BINARY_FLOAT':
      return { type: 'FLOAT' };
    case 'BINARY_DOUBLE':
      return { type: 'DOUBLE' };
    case 'BOOLEAN':
      return { type: 'BOOLEAN' };
    case 'DATE':
      return { type: 'DATETIME', scale: 0, validate: inCalendar };
    case 'TIMESTAMP':
      return {
        type: normalized.includes('TIME ZONE') ? 'TIMESTAMPTZ' : 'DATETIME',
        scale: size ?? 6,
        validate: inCalendar,
      };
    case 'INTERVAL':
      return { type: 'TEXT', validate: placesAtMost(Number(/SECOND ?\( ?(\d)/.exec(normalized)?.[1] ?? 6)) };
    case 'CHAR':
    case 'VARCHAR2': {
      const length = size ?? 1;
      const bytes = /\d ?CHAR ?\)/.test(normalized) ? Math.max(length, USUAL_MAX_BYTES) : length;
      return { type: 'TEXT', length, maxBytes: charset === UTF8 ? bytes : undefined };
    }
    case 'NCHAR':
    case 'NVARCHAR2':
      return { type: 'TEXT', length: size ?? 1 };
    case 'JSON':
      return { type: 'JSON', validate: jsonNumbersSurvive };
    case 'RAW':
      return { type: 'BINARY', length: size };
    case 'BLOB':
    case 'LONG RAW':
      return { type: 'BINARY' };
    default:
      return { type: 'TEXT', storage: /^N?CLOB$/.test(word) || READ_ONLY.has(word) ? word : UNKNOWN };
  }
}

function sizedNumber(precision: number, scale: number): TypeInfo {
  const [, type] = (scale === 0 && INTEGERS.find(([digits]) => precision <= digits)) || [];
  if (!type) return { type: 'DECIMAL', precision, scale };
  const most = 10n ** BigInt(precision) - 1n;
  return { type, range: [-most, most] };
}
