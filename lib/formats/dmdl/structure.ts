import type { TypeName } from '../../core/types.js';
import { dmdlError } from './position.js';
import type { Declaration, Name, Shape } from './syntax.js';

export interface Property extends Declaration {
  readonly type: TypeName;
}

/** A view of other properties, which holds no data. */
export interface Collection {
  readonly name: Name;
  readonly shape: Shape;
  readonly type: TypeName;
  /** Absent where a projective model leaves them open. */
  readonly items: readonly Name[] | undefined;
}

/** What a model holds once its references are followed. */
export interface Structure {
  readonly properties: ReadonlyMap<string, Property>;
  readonly collections: ReadonlyMap<string, Collection>;
}

export type FindStructure = (model: Name) => Structure;

export function propertyOf(properties: Structure['properties'], name: Name, model: string): Property {
  const property = properties.get(name.text);
  if (!property) throw dmdlError(name.at, `${model} has no property ${name.text}`);
  return property;
}

export function addProperty(properties: Map<string, Property>, property: Property): void {
  const { text, at } = property.name;
  if (properties.has(text)) throw dmdlError(at, `the property ${text} is defined twice`);
  properties.set(text, property);
}
