import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { quoted, WindlassError } from '../../core/errors.js';
import type { Model } from '../../core/types.js';
import { suggestion } from '../../core/options/parse-options.js';
import { definitionsIn, filesIn, filesUnder, isFolder } from './files.js';
import { definedTwice, resolver } from './resolver.js';
import type { Definition, Name } from './syntax.js';
import { type DmdlModel, skipNotifier, toModel } from './to-model.js';

export type { DmdlModel };

/** The models of a file, or of every DMDL file under a folder. Projective models hold no data and are left out. */
export async function loadDmdl(path: string, warn: (message: string) => void): Promise<DmdlModel[]> {
  const files = isFolder(path) ? filesUnder(path) : undefined;
  const definitions = (files ?? [path]).flatMap(definitionsIn);
  const find = resolver(definitions, files ? () => undefined : siblingFinder(path));
  const skip = skipNotifier(warn);
  const structures = definitions.map(({ name }) => find(name));
  return definitions.flatMap((definition, at) => {
    const model = toModel(definition, structures[at]!, skip);
    return definition.kind === 'projective' ? [] : [model];
  });
}

/** The model that `FILE_OR_FOLDER[#name]` stands for. */
export async function findModel(location: string, warn: (message: string) => void): Promise<Model> {
  const mark = existsSync(location) ? -1 : location.lastIndexOf('#');
  const path = mark < 0 ? location : location.slice(0, mark);
  const name = mark < 0 ? undefined : location.slice(mark + 1);
  const models = await loadDmdl(path, warn);
  const names = models.map((model) => model.name);
  if (models.length === 0) throw new WindlassError('USAGE', `${path} defines no data model`);
  if (name === undefined && models.length > 1) {
    const choices = names.slice(0, 20).join(', ');
    throw new WindlassError('USAGE', `${path} has ${names.length} models; add # and a name: ${choices}`);
  }
  const found = models[name === undefined ? 0 : names.indexOf(name)];
  if (found) return found.model;
  throw new WindlassError('USAGE', `${path} has no data model ${quoted(name!)}${suggestion(name!, names)}`);
}

/** Finds a definition in the other files of the folder, which it reads only on first use. */
function siblingFinder(file: string): (name: Name) => Definition | undefined {
  let siblings: Definition[] | undefined;
  return ({ text }) => {
    siblings ??= filesIn(dirname(file))
      .filter((path) => basename(path) !== basename(file))
      .flatMap(definitionsIn);
    const [first, second] = siblings.filter(({ name }) => name.text === text);
    if (second) throw definedTwice(first!, second);
    return first;
  };
}
