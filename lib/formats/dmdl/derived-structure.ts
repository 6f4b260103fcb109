import { isFloat, isInteger, type TypeName } from '../../core/types.js';
import { dmdlError } from './position.js';
import { addProperty, type FindStructure, type Property, propertyOf, type Structure } from './structure.js';
import type { Fold, Rename, Term } from './syntax.js';

interface Side {
  readonly properties: Structure['properties'];
  readonly keys: readonly Property[];
}

export function joinedStructure(terms: readonly Term<Rename>[], find: FindStructure): Structure {
  if (terms[2]) throw dmdlError(terms[2].model.at, 'a joined model has at most two sides');
  const [left, right] = terms.map((term) => sideOf(term, find, (_rename, type) => type));
  const properties = new Map(left!.properties);
  if (right) {
    const { at } = terms[1]!.model;
    const keyTypes = [left!, right].map(({ keys }) => `(${keys.map(({ type }) => type).join(', ')})`);
    if (keyTypes[0] !== keyTypes[1]) throw dmdlError(at, `the keys differ: ${keyTypes.join(' and ')}`);
    for (const [name, property] of right.properties) {
      const earlier = properties.get(name);
      if (!earlier) properties.set(name, property);
      else if (!right.keys.some((key, index) => key === property && left!.keys[index] === earlier)) {
        throw dmdlError(at, `both sides have ${name}, and only matching keys may share a name`);
      }
    }
  }
  return { properties, collections: new Map() };
}

export function summarizedStructure(terms: readonly Term<Fold>[], find: FindStructure): Structure {
  const properties = new Map<string, Property>();
  for (const term of terms) {
    for (const property of sideOf(term, find, foldedType).properties.values())
      addProperty(properties, property);
  }
  return { properties, collections: new Map() };
}

function sideOf<Mapping extends Rename>(
  { model, mappings, keys }: Term<Mapping>,
  find: FindStructure,
  typeOf: (mapping: Mapping, type: TypeName) => TypeName,
): Side {
  const source = find(model).properties;
  const properties = new Map(mappings ? [] : source);
  for (const mapping of mappings ?? []) {
    const type = typeOf(mapping, propertyOf(source, mapping.from, model.text).type);
    addProperty(properties, { name: mapping.name, attributes: mapping.attributes, type });
  }
  const owner = mappings ? `the block of ${model.text}` : model.text;
  return { properties, keys: keys.map((key) => propertyOf(properties, key, owner)) };
}

function foldedType({ aggregate, from }: Fold, type: TypeName): TypeName {
  switch (aggregate.text) {
    case 'any':
    case 'min':
    case 'max':
      return type;
    case 'count':
      return 'LONG';
    case 'sum':
      if (isInteger(type)) return 'LONG';
      if (isFloat(type)) return 'DOUBLE';
      if (type === 'DECIMAL') return type;
      throw dmdlError(from.at, `${from.text} is ${type}, which has no sum`);
    default:
      throw dmdlError(aggregate.at, `${aggregate.text} is not any, min, max, count or sum`);
  }
}
