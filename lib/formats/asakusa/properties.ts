import { WindlassError } from '../../core/errors.js';
import { type Column, EXTENDED_TYPES, type Model, type TypeName } from '../../core/types.js';

/** The eleven types of DMDL. */
export type BasicType = Exclude<TypeName, 'JSON' | 'UUID' | 'TIME' | 'BINARY' | 'TIMESTAMPTZ'>;

export interface Property {
  readonly name: string;
  readonly type: BasicType;
}

/** A column as Asakusa sees it. */
export function propertyOf({ name, type }: Column): Property {
  return { name, type: EXTENDED_TYPES.includes(type) ? 'TEXT' : (type as BasicType) };
}

export function propertiesOf({ columns }: Model): Property[] {
  if (columns.length === 0) throw new WindlassError('USAGE', 'the model has no properties');
  return columns.map(propertyOf);
}
