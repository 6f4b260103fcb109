import { dirname, sep } from 'node:path';
import { definitionsIn, filesUnder, isFolder } from './files.js';
import { definedTwice, resolver } from './resolver.js';
import type { Definition, Name } from './syntax.js';
import { type DmdlModel, skipNotifier, toModel } from './to-model.js';

/** A model that has been parsed, but whose references and attributes have not been checked. */
export interface ListedModel {
  readonly name: string;
  readonly file: string;
  load(): DmdlModel;
}

export interface ModelFolder {
  readonly models: readonly ListedModel[];
  /** The files that could not be parsed. */
  readonly broken: readonly { readonly file: string; readonly error: unknown }[];
}

/**
 * Lists the models of a folder that several applications may share. A name may be defined in each of them, and a
 * reference means the definition in the nearest folder.
 */
export function readModelFolder(path: string, warn: (message: string) => void): ModelFolder {
  const definitions: Definition[] = [];
  const broken: { file: string; error: unknown }[] = [];
  for (const file of isFolder(path) ? filesUnder(path) : [path]) {
    try {
      for (const definition of definitionsIn(file)) definitions.push(definition);
    } catch (error) {
      broken.push({ file, error });
    }
  }

  function nearestTo(file: string, { text }: Name): Definition | undefined {
    const [first, second] = definitions
      .filter(({ name }) => name.text === text)
      .map((definition) => ({ definition, shared: sharedFolders(file, definition.name.at.file) }))
      .toSorted((a, b) => b.shared - a.shared);
    // The definition that is meant may be in a file that could not be parsed.
    const nearer = broken.find((each) => sharedFolders(file, each.file) > (first?.shared ?? -1));
    if (nearer) throw nearer.error;
    if (second && second.shared === first!.shared) throw definedTwice(first!.definition, second.definition);
    return first?.definition;
  }

  const skip = skipNotifier(warn);
  const models = definitions
    .filter(({ kind }) => kind !== 'projective')
    .map((definition): ListedModel => {
      const { text: name, at } = definition.name;
      const load = (): DmdlModel => {
        const find = resolver([definition], (other) => nearestTo(at.file, other));
        return toModel(definition, find(definition.name), skip);
      };
      return { name, file: at.file, load };
    });
  return { models, broken };
}

function sharedFolders(file: string, other: string): number {
  const [own, others] = [dirname(file).split(sep), dirname(other).split(sep)];
  const different = own.findIndex((name, at) => name !== others[at]);
  return different < 0 ? own.length + Number(own.length === others.length) : different;
}
