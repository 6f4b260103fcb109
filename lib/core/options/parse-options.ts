import { closest, distance } from 'fastest-levenshtein';
import * as v from 'valibot';
import { quoted, WindlassError } from '../errors.js';
import { firstRepeated } from '../names.js';
import type { Model } from '../types.js';
import { MODEL, type OptionSet, type OptionsOf, SOURCE_OPTIONS, TARGET_OPTIONS } from './definitions.js';

/** Checks options against their definitions. `owner` is what they were given to, such as "a file source". */
export function parseOptions<Set extends OptionSet>(set: Set, given: unknown, owner: string): OptionsOf<Set> {
  if (typeof given !== 'object' || given === null || Array.isArray(given)) {
    throw new WindlassError('USAGE', `the options of ${owner} must be an object`);
  }
  const options = Object.entries(given).filter(([, value]) => value !== undefined);
  for (const [name, value] of options) {
    if (!Object.hasOwn(set, name)) {
      throw new WindlassError(
        'USAGE',
        `${owner} has no option ${quoted(name)}${misplaced(name, set) ?? suggestion(name, Object.keys(set))}`,
      );
    }
    validate(set[name]!, value, `the option ${name}`);
  }
  return Object.fromEntries(options) as OptionsOf<Set>;
}

/** Says where an option of one end goes, if it was given to the whole transfer. */
function misplaced(name: string, set: OptionSet): string | undefined {
  if (!Object.hasOwn(set, 'transform')) return undefined;
  const ends = [
    { options: SOURCE_OPTIONS, key: 'importer' in set ? 'importer: { location: …,' : 'in: {' },
    { options: TARGET_OPTIONS, key: 'exporter' in set ? 'exporter: { location: …,' : 'out: {' },
  ].filter(({ options }) => Object.values(options).some((group) => Object.hasOwn(group, name)));
  return ends.length > 0
    ? `; it goes in ${ends.map(({ key }) => `${key} ${name}: … }`).join(' or ')}`
    : undefined;
}

export async function parseModel(given: Model | PromiseLike<Model>): Promise<Model> {
  const model = validate(MODEL, await given, 'the model');
  const repeated = firstRepeated(model.columns.map(({ name }) => name));
  if (repeated !== undefined)
    throw new WindlassError('USAGE', `the model has two columns ${quoted(repeated)}`);
  const repeatedInSql = firstRepeated(model.columns.flatMap(({ sqlName }) => sqlName ?? []));
  if (repeatedInSql !== undefined)
    throw new WindlassError('USAGE', `the model has two columns whose sqlName is ${quoted(repeatedInSql)}`);
  return model;
}

/** The value that text typed for an option stands for. Text that stands for none is left for validation to refuse. */
export function fromText(set: OptionSet, name: string, text: string): unknown {
  switch (Object.hasOwn(set, name) && typeOf(set[name]!.wrapped)) {
    case 'boolean':
      return /^(?:true|false)$/i.test(text) ? text.toLowerCase() === 'true' : text;
    case 'number':
      return /^\d+(?:\.\d+)?$/.test(text) ? Number(text) : text;
    case 'array':
      return splitNames(text, ',');
    default:
      return text;
  }
}

/** A choice that includes a list is typed as one. */
function typeOf(schema: v.GenericSchema): string {
  const choices = schema.type === 'union' ? (schema as v.UnionSchema<v.UnionOptions, undefined>).options : [];
  return choices.some(({ type }) => type === 'array') ? 'array' : schema.type;
}

/** Splits at a separator outside double quotes. A part in quotes is taken as typed; another is trimmed. */
export function splitNames(text: string, separator: ',' | '.'): string[] {
  const part = new RegExp(
    `(?:^|[${separator}])(?: *"((?:[^"]|"")*)" *(?=[${separator}]|$)|([^${separator}]*))`,
    'g',
  );
  return [...text.matchAll(part)].map(
    ([, inQuotes, bare]) => inQuotes?.replaceAll('""', '"') ?? bare!.trim(),
  );
}

export function helpOf(set: OptionSet, name: string): string {
  const { wrapped } = set[name]!;
  const choices =
    wrapped.type === 'picklist' && 'options' in wrapped && Array.isArray(wrapped.options)
      ? `${wrapped.options.join('|')}: `
      : '';
  return choices + (v.getDescription(wrapped) ?? '');
}

export function suggestion(name: string, known: readonly string[]): string {
  const nearest = closest(name, known);
  const isNear = distance(name.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, name.length / 3);
  return isNear ? `; did you mean ${nearest}?` : `; it takes ${known.join(', ')}`;
}

function validate<Value>(schema: v.GenericSchema<Value>, value: unknown, subject: string): Value {
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output;
  const path = v.getDotPath(result.issues[0]);
  throw new WindlassError('USAGE', `${subject}${path ? `, at ${path},` : ''} ${result.issues[0].message}`);
}
