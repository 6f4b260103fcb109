import { dirname, relative, resolve, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type ListedModel, type ModelFolder, readModelFolder } from '../../formats/dmdl/model-folder.js';
import { camelCase, classNameOf } from '../../core/class-name.js';
import type { Model } from '../../core/types.js';
import { throwHomeRequired, inAsakusaHome } from '../home.js';
import type { Section, Warn } from '../section.js';

/** Each kind of class that Asakusa generates for a model, by its package, with the end of its name. */
const SUFFIXES = { model: '', csv: 'CsvSupport', stream: 'StreamSupport', jdbc: 'JdbcSupport' };

type ClassKind = keyof typeof SUFFIXES;

/** A DMDL model, with the names of its Java classes. Their base package is unknown, so any base package matches. */
export interface ModelClasses {
  readonly name: string;
  readonly model: Model;
  className(kind: ClassKind): string;
  matches(kind: ClassKind, className: string): boolean;
}

/** The models of every application, and the batch whose script is read. */
export interface Models extends ModelFolder {
  readonly folder: string;
  readonly batchId: string;
}

export function loadModels(batchId: string, warn: Warn): Models {
  const folder = resolve(
    process.env.WINDLASS_MODELS ||
      (inAsakusaHome('windgate/dmdl') ?? throwHomeRequired('the DMDL files', 'set WINDLASS_MODELS')),
  );
  return { folder, batchId, ...readModelFolder(folder, warn) };
}

/** The model that a process names as its `class`. Of several, it is the one in its own application's folder. */
export function modelOf(process: Section, models: Models): ModelClasses {
  const className = process.literal('class') ?? process.missing('class');
  const affinityOf = ({ file }: { file: string }): number => affinity(file, className, models);
  const candidates = models.models.filter(({ name }) => classNameOf(name) === className.split('.').at(-1));
  for (const level of new Set(candidates.map(affinityOf).toSorted((a, b) => b - a))) {
    const [found, ...others] = candidates
      .filter((each) => affinityOf(each) === level)
      .map(classesOf)
      .filter((each) => each.matches('model', className));
    if (!found) continue;
    // A file that could not be parsed may hold the model that is meant.
    const broken = models.broken.find((each) => affinityOf(each) >= level);
    if (broken) throw broken.error;
    const conflicting = others.find(({ model }) => !isDeepStrictEqual(model, found.model));
    if (!conflicting) return found;
    throw process.refusal(
      'class',
      `could be the model ${found.name} of ${found.file} or ${conflicting.name} of ${conflicting.file}; ` +
        `name the folder of this application's files after its base package, or ${models.batchId}`,
    );
  }
  if (models.broken[0]) throw models.broken[0].error;
  const candidate = candidates[0] && classesOf(candidates[0]);
  const hint = candidate ? `; the class of ${candidate.name} ends in ${candidate.className('model')}` : '';
  throw process.refusal('class', `is ${className}, which matches no model in ${models.folder}${hint}`);
}

/** Scores how strongly a file's folders suggest that it belongs to the batch or to the class's base package. */
function affinity(file: string, className: string, { folder, batchId }: Models): number {
  const folders = relative(folder, dirname(file)).split(sep);
  // Every application has the last three parts: a namespace, `model` and the class.
  const basePackage = className.split('.').slice(0, -3);
  if (folders.includes(batchId)) return 2 + basePackage.length;
  if (folders.some((name) => batchId.startsWith(`${name}.`))) return 1 + basePackage.length;
  const words = new Set(folders.flatMap((name) => name.split('.')));
  return basePackage.filter((part) => words.has(part)).length;
}

function classesOf(listed: ListedModel): ModelClasses & Pick<ListedModel, 'file'> {
  const { name, namespace, model } = listed.load();
  const className = (kind: ClassKind): string =>
    `${camelCase(namespace?.join('.') ?? 'dmdl')}.${kind}.${classNameOf(name)}${SUFFIXES[kind]}`;
  const matches = (kind: ClassKind, given: string): boolean => `.${given}`.endsWith(`.${className(kind)}`);
  return { name, file: listed.file, model, className, matches };
}
