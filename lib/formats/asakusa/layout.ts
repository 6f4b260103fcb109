import { WindlassError } from '../../core/errors.js';
import { epochDay } from '../../core/time/moment.js';
import { type Column, EXTENDED_TYPES, type Model, type TypeName } from '../../core/types.js';

/** Every block starts at a multiple of this, so that Hadoop can split a file there. */
export const BLOCK_BYTES = 64 * 1024 * 1024;

export const MAGIC = Buffer.from('`AF@');
export const VERSION = 1;

/** The magic, the version and the length of the class name. */
export const HEADER_BYTES = MAGIC.length + 1 + 4;

/** The JVM's own limit. */
export const MAX_CLASS_NAME_BYTES = 65_535;

/** A page's length takes this many bytes, and a length of zero ends the block. */
export const LENGTH_BYTES = 3;

/** The byte that starts a value. A BOOLEAN is that byte alone. */
export const FLAG = {
  null: 0x00,
  present: 0x01,
  false: 0x00,
  true: 0x01,
  nullBoolean: 0xff,
  negativeDecimal: 0x80,
  decimal: 0xc0,
} as const;

/** Numbers are stored with this bit flipped, so that their bytes sort as they do. */
export const TOP_BIT = 1 << 31;

export const DAY_SECONDS = 86_400;

/** Asakusa counts from 0001-01-01. */
export const FIRST_DAY = epochDay(1, 1, 1);

/** The eleven types of DMDL. */
export type BasicType = Exclude<TypeName, 'JSON' | 'UUID' | 'TIME' | 'BINARY' | 'TIMESTAMPTZ'>;

export interface Property {
  readonly name: string;
  readonly type: BasicType;
}

/** Whether a page fits at a position in its block, with room left to end the block. */
export function fitsBlock(position: number, length: number): boolean {
  return position + length + 2 * LENGTH_BYTES <= BLOCK_BYTES;
}

/** A column as Asakusa sees it. */
export function propertyOf({ name, type }: Column): Property {
  return { name, type: EXTENDED_TYPES.includes(type) ? 'TEXT' : (type as BasicType) };
}

export function propertiesOf({ columns }: Model): Property[] {
  if (columns.length === 0) throw new WindlassError('USAGE', 'the model has no properties');
  return columns.map(propertyOf);
}
