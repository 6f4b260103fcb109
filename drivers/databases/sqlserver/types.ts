import type { TableColumn } from '../../../lib/core/contracts/table.js';
import type { TargetColumn } from '../../../lib/core/target-column.js';
import {
  datetimeOnly,
  moneyOf,
  objectOrArray,
  smallDatetimeOnly,
  unitsAtMost,
  unpadded,
  zeroOrAtLeast,
} from './validators.js';

/** The longest `nvarchar` short of `max`. */
export const MAX_UNITS = 4000;
export const MAX_TIME_SCALE = 7;

type TypeInfo = Omit<TargetColumn, 'name'>;

/** Other spellings that a user's own declaration may have. */
const ALIASES: [RegExp, string][] = [
  [/^integer\b/, 'int'],
  [/^(?:numeric|dec)\b/, 'decimal'],
  [/^double\s+precision\b/, 'float'],
  [/^national\s+/, 'n'],
  [/^(n?)char(?:acter)?\s+varying\b/, '$1varchar'],
  [/^(n?)character\b/, '$1char'],
  [/^binary\s+varying\b/, 'varbinary'],
];

const REAL: TypeInfo = { type: 'FLOAT', validate: zeroOrAtLeast(2 ** -126, Math.fround) };

const WITHOUT_ARGUMENTS = new Map<string, TypeInfo>([
  ['bit', { type: 'BOOLEAN' }],
  ['tinyint', { type: 'SHORT', range: [0n, 255n] }],
  ['smallint', { type: 'SHORT' }],
  ['int', { type: 'INT' }],
  ['bigint', { type: 'LONG' }],
  ['real', REAL],
  ['money', { type: 'DECIMAL', precision: 19, scale: 4, validate: moneyOf(64) }],
  ['smallmoney', { type: 'DECIMAL', precision: 10, scale: 4, validate: moneyOf(32) }],
  ['date', { type: 'DATE' }],
  ['datetime', { type: 'DATETIME', scale: 3, validate: datetimeOnly }],
  ['smalldatetime', { type: 'DATETIME', scale: 0, validate: smallDatetimeOnly }],
  ['uniqueidentifier', { type: 'UUID' }],
  ['json', { type: 'JSON', validate: objectOrArray }],
  ['image', { type: 'BINARY' }],
  ['geometry', { type: 'BINARY' }],
  ['geography', { type: 'BINARY' }],
  ['hierarchyid', { type: 'BINARY' }],
]);

/** Reads a declaration as the catalog, or this driver, or a user spells it. */
export function columnOf(name: string, declaration: string): TableColumn {
  const plain = ALIASES.reduce(
    (text, [alias, word]) => text.replace(alias, word),
    declaration
      .toLowerCase()
      .replace(/[[\]"]/g, '')
      .trim(),
  );
  const [, storage = '', first, second = 0] = /^(\w*)(?:\s*\(\s*(\d+|max)\s*(?:,\s*(\d+)\s*)?\))?/.exec(
    plain,
  )!;
  const shape = WITHOUT_ARGUMENTS.get(storage) ?? typeInfoOf(storage, first, Number(second));
  return { name, declaration, storage, finiteOnly: true, ...shape };
}

export function collationOf(declaration: string): string | undefined {
  return /\bCOLLATE\s+(\w+)/i.exec(declaration)?.[1];
}

function typeInfoOf(storage: string, size: string | undefined, scale: number): TypeInfo {
  const length = size === 'max' ? undefined : Number(size ?? 1);
  const timeScale = Number(size ?? MAX_TIME_SCALE);
  switch (storage) {
    case 'decimal':
      return { type: 'DECIMAL', precision: Number(size ?? 18), scale };
    case 'float':
      return Number(size) <= 24 ? REAL : { type: 'DOUBLE', validate: zeroOrAtLeast(2 ** -1022) };
    case 'time':
      return { type: 'TIME', scale: timeScale };
    case 'datetime2':
      return { type: 'DATETIME', scale: timeScale };
    case 'datetimeoffset':
      return { type: 'TIMESTAMPTZ', scale: timeScale };
    case 'char':
    case 'varchar':
      return { type: 'TEXT', length };
    case 'nchar':
    case 'nvarchar':
      return { type: 'TEXT', length, validate: length === undefined ? undefined : unitsAtMost(length) };
    case 'binary':
      return { type: 'BINARY', length, validate: unpadded(length!) };
    case 'varbinary':
      return { type: 'BINARY', length };
    default:
      return { type: 'TEXT' };
  }
}
