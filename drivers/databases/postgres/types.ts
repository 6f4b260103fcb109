import type { TargetColumn } from '../../../lib/core/target-column.js';
import type { Column, TypeName } from '../../../lib/core/types.js';
import { typeArguments } from '../../../lib/core/contracts/sql.js';
import { intervalFieldsValidator } from './intervals.js';
import type { PostgresColumn } from './table.js';
import { placesAtMost, timeWithOffset } from './validators.js';

/** A type as the catalog gives it, with any domains resolved to their base. */
export interface ServerType {
  /** The name of a built-in type, `enum`, or nothing for any other. */
  readonly base: string | null;
  readonly modifier: number;
  readonly declaration: string;
  readonly money?: PostgresColumn['money'];
}

const HEADER_BYTES = 4;
const MAX_TIME_SCALE = 6;
const MAX_PRECISION = 1000;
const MAX_VARCHAR = 10_485_760;
export const MAX_NAME_BYTES = 63;

const TYPES = new Map<string | null, TypeName>([
  ['bool', 'BOOLEAN'],
  ['int2', 'SHORT'],
  ['int4', 'INT'],
  ['int8', 'LONG'],
  ['float4', 'FLOAT'],
  ['float8', 'DOUBLE'],
  ['numeric', 'DECIMAL'],
  ['json', 'JSON'],
  ['jsonb', 'JSON'],
  ['uuid', 'UUID'],
  ['date', 'DATE'],
  ['time', 'TIME'],
  ['timestamp', 'DATETIME'],
  ['timestamptz', 'TIMESTAMPTZ'],
  ['bytea', 'BINARY'],
]);

/** Any type outside the model is passed as TEXT, in the server's own format. */
export function columnOf(name: string, { base, modifier, declaration, money }: ServerType): PostgresColumn {
  const type = TYPES.get(base) ?? 'TEXT';
  const column = { name, type, ...limitsOf(base, modifier) };
  return {
    ...column,
    declaration,
    storage: base ?? 'other',
    refusesNul: type === 'TEXT',
    extended: true,
    ...(money && { money }),
    ...((base === 'bit' || base === 'varbit') && { isBits: true }),
    validate: money ? placesAtMost(money.scale) : validatorOf(base, modifier),
    native: declarationOf(column) === declaration ? undefined : { database: 'postgres', declaration },
  };
}

function limitsOf(base: string | null, modifier: number): Partial<TargetColumn> {
  const size = modifier - HEADER_BYTES;
  const scale = modifier < 0 ? MAX_TIME_SCALE : modifier;
  switch (base) {
    case 'varchar':
    case 'bpchar':
      return size < 0 ? {} : { length: size };
    case 'name':
      return { maxBytes: MAX_NAME_BYTES };
    case 'char':
      return { maxBytes: 1 };
    case 'numeric':
      // The scale is a signed number of 11 bits.
      return size < 0 ? {} : { precision: size >> 16, scale: ((size & 0x7ff) ^ 0x400) - 0x400 };
    case 'time':
      return { scale, timeRange: [0, 86_400] };
    case 'timestamp':
    case 'timestamptz':
      return { scale };
    default:
      return {};
  }
}

function validatorOf(base: string | null, modifier: number): TargetColumn['validate'] {
  // An interval's modifier has its fields in the upper half.
  const places = Math.min(modifier & 0xffff, MAX_TIME_SCALE);
  if (base === 'interval' || base === '_interval')
    return intervalFieldsValidator(modifier) ?? placesAtMost(places);
  return base === 'timetz' || base === '_timetz' ? timeWithOffset(places) : undefined;
}

/** The type that holds a column, as the server itself would spell it. */
export function declarationOf({ type, length, precision, scale }: Column): string {
  const timeScale = typeArguments(scale !== undefined && scale < MAX_TIME_SCALE ? scale : undefined);
  switch (type) {
    case 'BOOLEAN':
      return 'boolean';
    case 'BYTE':
    case 'SHORT':
      return 'smallint';
    case 'INT':
      return 'integer';
    case 'LONG':
      return 'bigint';
    case 'FLOAT':
      return 'real';
    case 'DOUBLE':
      return 'double precision';
    case 'DECIMAL':
      return precision && precision <= MAX_PRECISION ? `numeric(${precision},${scale ?? 0})` : 'numeric';
    case 'TEXT':
      return length && length <= MAX_VARCHAR ? `character varying(${length})` : 'text';
    case 'TIME':
      return `time${timeScale} without time zone`;
    case 'DATETIME':
      return `timestamp${timeScale} without time zone`;
    case 'TIMESTAMPTZ':
      return `timestamp${timeScale} with time zone`;
    case 'BINARY':
      return 'bytea';
    default:
      return type.toLowerCase();
  }
}
