import type { TableColumn } from '../../../lib/core/contracts/table.js';
import { nearestFloat } from '../../../lib/core/floats/text.js';
import { collationOf, MAX_UNITS } from './types.js';

// How values reach the server. The library would pass decimals and times through numbers and Dates, so
// they go as text, and the server converts them.

export type WireValue = string | number | Buffer | null;

/** A type that the library sends without loss. */
export interface WireType {
  readonly type: 'NVarChar' | 'VarBinary' | 'Float' | 'Int';
  readonly length?: number;
  readonly declaration: string;
  /** Takes canonical text. */
  readonly encode: (text: string) => WireValue;
}

/** More than any number, time or UUID needs. */
const SHORT_UNITS = 100;

function textOf(units: number): WireType {
  return {
    type: 'NVarChar',
    length: units,
    declaration: `nvarchar(${units > MAX_UNITS ? 'max' : units}) COLLATE DATABASE_DEFAULT`,
    encode: (text) => text,
  };
}

export const LONG_TEXT = textOf(Infinity);
export const ROW_NUMBER: WireType = { type: 'Int', declaration: 'int', encode: Number };
const DOUBLE: WireType = { type: 'Float', declaration: 'float', encode: Number };

export function wireTypeOf({ type, length = Infinity }: TableColumn): WireType {
  switch (type) {
    case 'TEXT':
    case 'JSON':
      return textOf(2 * length);
    case 'BINARY':
      return {
        type: 'VarBinary',
        length: Infinity,
        declaration: 'varbinary(max)',
        encode: (text) => Buffer.from(text.slice(2), 'hex'),
      };
    case 'DOUBLE':
      return DOUBLE;
    case 'FLOAT':
      return { ...DOUBLE, encode: (text) => nearestFloat(Number(text), text) };
    case 'BOOLEAN':
      return { type: 'Int', declaration: 'int', encode: (text) => Number(text === 'true') };
    default:
      return textOf(SHORT_UNITS);
  }
}

/**
 * The SQL that converts a sent value to the column's type. The INSERT does other conversions, and refuses what is too
 * long.
 */
export function decoded(column: TableColumn, sent: string): string {
  const { storage, type } = column;
  // These two would read the text by the session's language.
  if (storage === 'datetime' || storage === 'smalldatetime') return `CONVERT(datetime2(3), ${sent})`;
  if (storage === 'xml') return `CONVERT(xml, ${sent}, 1)`;
  if (storage === 'json') return `CONVERT(json, ${sent})`;
  if (type === 'BINARY' && !/binary|image/.test(storage)) return `CONVERT(${storage}, ${sent})`;
  return hasCodePage(column) ? inCodePage(column, sent) : sent;
}

/** A condition that holds if the server would cut the text, or store `?` or a lookalike for one of its characters. */
export function wouldChange(column: TableColumn, sent: string): string | undefined {
  if (!hasCodePage(column)) return undefined;
  const back = `CONVERT(nvarchar(max), ${inCodePage(column, sent)})`;
  return `CONVERT(varbinary(max), ${back}) <> CONVERT(varbinary(max), ${sent}) OR DATALENGTH(${back}) <> DATALENGTH(${sent})`;
}

function hasCodePage({ storage }: TableColumn): boolean {
  return storage === 'char' || storage === 'varchar' || storage === 'text';
}

function inCodePage({ declaration, length }: TableColumn, sent: string): string {
  return `CONVERT(varchar(${length ?? 'max'}), ${sent} COLLATE ${collationOf(declaration) ?? 'DATABASE_DEFAULT'})`;
}
