import type { NewColumn } from '../../../lib/core/contracts/table.js';
import type { TypeName } from '../../../lib/core/types.js';
import { MAX_TIME_SCALE, MAX_UNITS } from './types.js';

const MAX_PRECISION = 38;
const UNKNOWN_SCALE = 18;
const MAX_KEY_BYTES = 900;
/** The size of the widest decimal. */
const MAX_FIXED_BYTES = 17;

const FIXED: Partial<Record<TypeName, string>> = {
  BOOLEAN: 'bit',
  // A tinyint has no sign.
  BYTE: 'smallint',
  SHORT: 'smallint',
  INT: 'int',
  LONG: 'bigint',
  FLOAT: 'real',
  DOUBLE: 'float',
  UUID: 'uniqueidentifier',
  DATE: 'date',
};

const TIMES: Partial<Record<TypeName, string>> = {
  TIME: 'time',
  DATETIME: 'datetime2',
  TIMESTAMPTZ: 'datetimeoffset',
};

/** The types that hold the columns exactly, whatever the database's collation. */
export function declarationsOf(columns: readonly NewColumn[]): string[] {
  const key = columns.filter(({ inKey }) => inKey);
  const varying = key.filter(({ type }) => type === 'TEXT' || type === 'JSON' || type === 'BINARY').length;
  const keyShare = (MAX_KEY_BYTES - MAX_FIXED_BYTES * (key.length - varying)) / varying;
  return columns.map((column) => {
    const { type, native, override, inKey, scale = MAX_TIME_SCALE, length = Infinity } = column;
    if (override !== undefined) return override;
    if (native?.database === 'sqlserver' && !(inKey && column.length === undefined))
      return native.declaration;
    if (type === 'DECIMAL') return decimalOf(column);
    if (TIMES[type]) return `${TIMES[type]}(${Math.min(scale, MAX_TIME_SCALE)})`;
    const room = inKey ? keyShare : Infinity;
    if (type === 'BINARY') return `varbinary(${sized(Math.min(length, room), 2 * MAX_UNITS)})`;
    // A character may take two units. Keys that differ only in case or accents must stay different.
    const text = `nvarchar(${sized(Math.min(2 * length, room / 2), MAX_UNITS)})`;
    return FIXED[type] ?? (inKey ? `${text} COLLATE Latin1_General_100_BIN2` : text);
  });
}

function sized(size: number, most: number): number | string {
  return size > most ? 'max' : Math.max(Math.floor(size), 1);
}

function decimalOf({ precision, scale, seenScale = UNKNOWN_SCALE }: NewColumn): string {
  const places = Math.min(Math.max(scale ?? (precision ? 0 : seenScale), 0), MAX_PRECISION);
  if (!precision) return `decimal(${MAX_PRECISION},${places})`;
  const whole = Math.max(precision - (scale ?? 0), 0);
  // If both parts cannot fit, the scale is reduced first, down to UNKNOWN_SCALE.
  const kept = Math.min(places, Math.max(MAX_PRECISION - whole, UNKNOWN_SCALE));
  return `decimal(${Math.min(whole + kept, MAX_PRECISION)},${kept})`;
}
