import { isAssignable } from '../core/assignable.js';
import type { Batch } from '../core/batch.js';
import type { Context } from '../core/contracts/context.js';
import { castSourceOf, type OpenSource, type Source, type SourceColumn } from '../core/contracts/source.js';
import { WindlassError } from '../core/errors.js';
import { matchColumns } from '../core/match-columns.js';
import { findColumns, firstRepeated } from '../core/names.js';
import { HOLDS_ANY_TEXT } from '../core/target-column.js';
import type { Column, Model } from '../core/types.js';

/** Opens a source and changes its description. If the change fails, the source is closed. */
export function reshaped(
  open: OpenSource,
  change: (source: Source, context: Context) => Source | Promise<Source>,
): OpenSource {
  return async (context) => {
    const source = await open(context);
    try {
      return await change(source, context);
    } catch (error) {
      await source.close();
      throw error;
    }
  };
}

/** Keeps the named columns of a source, or names those of one that has no header. */
export function withColumns(source: Source, names: readonly string[]): Source {
  const { columns, origin } = source;
  if (columns.length === 0) return source;
  if (!source.positional) {
    const indexes = findColumns(names, columns, origin.name);
    return { ...source, columns: indexes.map((index) => columns[index]!), batches: project(source, indexes) };
  }
  if (names.length !== columns.length || firstRepeated(names) !== undefined) {
    const message = `${origin.name} has ${columns.length} columns and no header, so the columns option must give ${columns.length} different names`;
    throw new WindlassError('COLUMN_MISMATCH', message);
  }
  return {
    ...source,
    positional: false,
    columns: columns.map((column, at) => ({ ...column, name: names[at]! })),
  };
}

/** How the columns of a source stand to a model's. */
export interface Matching {
  /** The source's name for a column, or nothing if it cannot have it. */
  readonly nameOf?: (column: Column) => string | undefined;
  /** Whether a column is NULL, instead of an error, if the source lacks it. */
  readonly isOptional?: (column: Column) => boolean;
}

/** Gives a source the columns of a model, against which each value will be checked. */
export function withModel(
  source: Source,
  model: Model,
  context: Context,
  { nameOf = ({ name }) => name, isOptional = () => false }: Matching = {},
): Source {
  const expected = model.columns.flatMap((column) => {
    const name = nameOf(column);
    return name === undefined ? [] : [{ name, column }];
  });
  const isBlank = source.columns.length === 0;
  const matched = isBlank
    ? []
    : matchColumns(source, expected, 'the model', (message) => context.warn(message));
  const positions = new Map(matched.map((index, from) => [expected[index]?.column, from]));
  const missing = isBlank
    ? []
    : expected.filter(({ column }) => !positions.has(column) && !isOptional(column));
  findColumns(
    missing.map(({ name }) => name),
    source.columns,
    source.origin.name,
  );
  const indexes = model.columns.map((column) => positions.get(column) ?? -1);
  const given = indexes.map((index) => source.columns[index]);
  const newNames = new Map(model.columns.map(({ name }, at) => [given[at]?.name, name]));
  return {
    ...source,
    name: source.name ?? model.name,
    key: model.key ?? renamedKey(source.key, newNames),
    positional: false,
    columns: declaredColumns(model).map((column, at) =>
      given[at]?.cells === 'canonical' && isAssignable(column, given[at])
        ? { ...column, nextId: given[at].nextId, cells: 'canonical' }
        : {
            ...column,
            nextId: given[at]?.nextId,
            givenAs: castSourceOf(given[at]),
            ...(given[at]?.notations && { notations: given[at].notations }),
          },
    ),
    batches: project(source, indexes),
  };
}

/** A key is lost with any of its columns. */
export function renamedKey(
  key: Source['key'],
  newNames: ReadonlyMap<string | undefined, string>,
): Source['key'] {
  return key?.every((name) => newNames.has(name)) ? key.map((name) => newNames.get(name)!) : undefined;
}

export function declaredColumns(model: Model): SourceColumn[] {
  return model.columns.map(({ sqlName: _sqlName, csv: _csv, tsv: _tsv, ...column }) => ({
    ...column,
    ...HOLDS_ANY_TEXT,
    cells: 'unchecked',
  }));
}

async function* project(source: Source, indexes: readonly number[]): AsyncGenerator<Batch> {
  for await (const batch of source.batches) yield batch.project(indexes);
}
