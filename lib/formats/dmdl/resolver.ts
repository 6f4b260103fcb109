import { joinedStructure, summarizedStructure } from './derived-structure.js';
import { describePosition, dmdlError } from './position.js';
import { recordStructure } from './record-structure.js';
import type { FindStructure, Structure } from './structure.js';
import type { Definition, Name } from './syntax.js';
import { MAX_DEPTH } from './tokens.js';

/** One reference includes a whole model, so without this limit a small file could demand unbounded work. */
const MAX_MEMBERS = 2_000_000;

/** Follows references among definitions. `findElsewhere` is asked for a name that none of them has. */
export function resolver(
  definitions: readonly Definition[],
  findElsewhere: (name: Name) => Definition | undefined,
): FindStructure {
  const byName = new Map<string, Definition>();
  for (const definition of definitions) {
    const earlier = byName.get(definition.name.text);
    if (earlier) throw definedTwice(earlier, definition);
    byName.set(definition.name.text, definition);
  }
  const resolved = new Map<string, Structure>();
  const path: string[] = [];
  let members = 0;

  function find(name: Name): Structure {
    const structure = resolve(name);
    members += structure.properties.size;
    for (const { items } of structure.collections.values()) members += 1 + (items?.length ?? 0);
    if (members > MAX_MEMBERS)
      throw dmdlError(name.at, `the models have more than ${MAX_MEMBERS} members, counted at each use`);
    return structure;
  }

  function resolve(name: Name): Structure {
    const { text, at } = name;
    const known = resolved.get(text);
    if (known) return known;
    if (path.includes(text)) {
      throw dmdlError(
        at,
        `${text} refers to itself: ${[...path.slice(path.indexOf(text)), text].join(' -> ')}`,
      );
    }
    if (path.length >= MAX_DEPTH) throw dmdlError(at, `models refer to others more than ${MAX_DEPTH} deep`);
    const definition = byName.get(text) ?? findElsewhere(name);
    if (!definition) throw dmdlError(at, `there is no model ${text}`);
    path.push(text);
    const structure = structureOf(definition, find);
    path.pop();
    resolved.set(text, structure);
    return structure;
  }

  return find;
}

export function definedTwice(first: Definition, { name }: Definition): Error {
  return dmdlError(name.at, `the model ${name.text} is also defined at ${describePosition(first.name.at)}`);
}

function structureOf(definition: Definition, find: FindStructure): Structure {
  if (definition.kind === 'joined') return joinedStructure(definition.terms, find);
  if (definition.kind === 'summarized') return summarizedStructure(definition.terms, find);
  return recordStructure(definition, find);
}
