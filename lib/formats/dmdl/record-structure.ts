import { resolveCollections } from './collections.js';
import { dmdlError } from './position.js';
import {
  addProperty,
  type Collection,
  type FindStructure,
  type Property,
  type Structure,
} from './structure.js';
import type { Definition, Member, Name } from './syntax.js';

type RecordDefinition = Extract<Definition, { kind: 'record' | 'projective' }>;

export function recordStructure({ kind, name, parts }: RecordDefinition, find: FindStructure): Structure {
  const properties = new Map<string, Property>();
  const collections = new Map<string, Collection>();
  const views: Member[] = [];

  function include(model: Name): void {
    const included = find(model);
    for (const [text, property] of included.properties) {
      const { type } = properties.get(text) ?? property;
      if (type !== property.type) {
        throw dmdlError(model.at, `${text} is ${property.type} in ${model.text}, but ${type} before it`);
      }
      if (!properties.has(text)) properties.set(text, property);
    }
    for (const [text, collection] of included.collections) {
      const earlier = collections.get(text) ?? collection;
      if (earlier.shape !== collection.shape || earlier.type !== collection.type) {
        throw dmdlError(model.at, `${text} has another type in ${model.text} than before it`);
      }
      collections.set(text, earlier.items ? earlier : collection);
    }
  }

  function declare(member: Member): void {
    const { type, body } = member;
    if (type?.kind === 'model') {
      throw dmdlError(
        type.at,
        `${type.name} is not a type; types are in capitals, and a model cannot be one`,
      );
    }
    if (type?.kind === 'basic' && !body) addProperty(properties, { ...member, type: type.name });
    else views.push(member);
  }

  for (const part of parts) {
    if ('members' in part) part.members.forEach(declare);
    else include(part);
  }
  const structure = resolveCollections(name.text, { properties, collections }, views, find);
  const open = [...structure.collections.values()].find(({ items }) => !items);
  if (open && kind !== 'projective') {
    const { at } = views.find((view) => view.name.text === open.name.text)?.name ?? name;
    throw dmdlError(at, `${open.name.text} needs a body, as ${name.text} is not projective`);
  }
  return structure;
}
