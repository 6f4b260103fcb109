import type { TypeName } from '../../core/types.js';
import { dmdlError } from './position.js';
import { type Collection, type FindStructure, propertyOf, type Structure } from './structure.js';
import type { AttributeValue, Member, Name, Shape, Type } from './syntax.js';
import { MAX_DEPTH } from './tokens.js';

type Body = Pick<Collection, 'shape' | 'items'> & { readonly type?: TypeName };

/** Adds a model's own collections to those that it inherits. */
export function resolveCollections(
  model: string,
  { properties, collections: inherited }: Structure,
  members: readonly Member[],
  find: FindStructure,
): Structure {
  const own = new Map<string, Member>();
  for (const member of members) {
    const { text, at } = member.name;
    if (own.has(text) || inherited.get(text)?.items) throw dmdlError(at, `${text} is defined twice`);
    if (member.attributes[0])
      throw dmdlError(member.attributes[0].name.at, 'a collection takes no attributes');
    own.set(text, member);
  }

  function referenced({ text, at }: Name, depth: number): Collection {
    if (depth > MAX_DEPTH) throw dmdlError(at, `${text} refers to itself, or through too many collections`);
    const [, owner = model, name] = /^(?:(.+)\.)?(.+)$/.exec(text)!;
    const member = owner === model ? own.get(name!) : undefined;
    if (member) return resolve(member, depth + 1);
    const found = (owner === model ? inherited : find({ text: owner, at }).collections).get(name!);
    if (!found) throw dmdlError(at, `${owner} has no collection ${name}`);
    return found;
  }

  const resolved = new Map<Member, Collection>();
  function resolve(member: Member, depth: number): Collection {
    return resolved.get(member) ?? resolved.set(member, collectionOf(member, depth)).get(member)!;
  }

  // Cached, because any number of members may refer to one long list.
  const checked = new Map<readonly Name[], TypeName[]>();
  function typesOf(items: readonly Name[]): TypeName[] {
    if (!checked.has(items))
      checked.set(items, [...new Set(items.map((item) => propertyOf(properties, item, model).type))]);
    return checked.get(items)!;
  }

  function collectionOf({ name, type: declaredType, body: value }: Member, depth: number): Collection {
    const declared = declaredType ? collectionType(declaredType) : inherited.get(name.text);
    const body: Body | undefined = value?.kind === 'name' ? referenced(value, depth) : value && listed(value);
    const types = body?.items ? typesOf(body.items) : [];
    const type = declared?.type ?? body?.type ?? types[0];
    if (!type) throw dmdlError(name.at, `${name.text} is empty, so it needs a type`);
    const shape = (declared ?? body)!.shape;
    const agrees = (other: Body | undefined): boolean =>
      !other || (other.shape === shape && (other.type ?? type) === type);
    if (!agrees(body) || !agrees(inherited.get(name.text)) || types.some((other) => other !== type)) {
      throw dmdlError(name.at, `${name.text} is not a ${shape} of ${type} throughout`);
    }
    return { name, shape, type, items: body?.items };
  }

  const collections = new Map(inherited);
  for (const [text, member] of own) collections.set(text, resolve(member, 0));
  for (const [text, { name }] of collections) {
    if (properties.has(text)) throw dmdlError(name.at, `${text} is both a property and a collection`);
  }
  return { properties, collections };
}

function collectionType(type: Type): { shape: Shape; type: TypeName } {
  if ('element' in type && type.element.kind === 'basic')
    return { shape: type.kind, type: type.element.name };
  throw dmdlError(type.at, 'the type of a collection is a list or a map of a basic type: {INT} or {:INT}');
}

function listed(value: AttributeValue): Body {
  if (!('items' in value)) throw dmdlError(value.at, 'expected a list or a map of properties');
  const keys = new Set<string>();
  const items = value.items.flatMap((item, index) => {
    if (value.kind === 'list' || index % 2 === 1) {
      if (item.kind !== 'name') throw dmdlError(item.at, 'expected the name of a property');
      return [item];
    }
    if (item.kind !== 'string') throw dmdlError(item.at, 'the key of a map must be a string');
    if (keys.size === keys.add(item.text).size) throw dmdlError(item.at, 'this key is in the map twice');
    return [];
  });
  return { shape: value.kind, items };
}
