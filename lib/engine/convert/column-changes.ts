import type { Context } from '../../core/contracts/context.js';
import type { Source, SourceColumn } from '../../core/contracts/source.js';
import type { Batch } from '../../core/batch.js';
import { quoted, WindlassError } from '../../core/errors.js';
import { findColumns, firstRepeated } from '../../core/names.js';
import { HOLDS_ANY_TEXT, type TargetColumn } from '../../core/target-column.js';
import type { TypeName } from '../../core/types.js';
import { CAST, type COLUMN_CHANGES } from '../../core/options/column-changes.js';
import type { OptionsOf } from '../../core/options/definitions.js';
import { type Conversion, converter } from './converter.js';
import { renamedKey, withColumns } from '../../endpoints/source-columns.js';

export type ColumnChanges = OptionsOf<typeof COLUMN_CHANGES>;

/** Changes columns in batches, without making records. Those that it does not touch stay as the source gave them. */
export function withChangedColumns(
  given: Source,
  { rename, constants, cast, select }: ColumnChanges,
  conversion: Conversion,
  context: Context,
): Source {
  if (given.columns.length === 0) return given;
  let source = rename ? renamed(given, rename) : given;
  if (constants) source = withConstants(source, constants);
  const repeated = firstRepeated(source.columns.map(({ name }) => name));
  if (repeated !== undefined)
    throw new WindlassError(
      'COLUMN_MISMATCH',
      `rename and constants would give two columns ${quoted(repeated)}`,
    );
  if (cast) source = withCasts(source, cast, conversion, context);
  if (!select) return source;
  const selected = withColumns({ ...source, positional: false }, select);
  return {
    ...selected,
    key: renamedKey(source.key, new Map(selected.columns.map(({ name }) => [name, name]))),
  };
}

function byIndex<Value>(source: Source, byName: Record<string, Value>): Map<number, Value> {
  const indexes = findColumns(Object.keys(byName), source.columns, source.origin.name);
  return new Map(Object.values(byName).map((value, at) => [indexes[at]!, value]));
}

function renamed(source: Source, rename: Record<string, string>): Source {
  const names = byIndex(source, rename);
  const columns = source.columns.map((column, at) => ({ ...column, name: names.get(at) ?? column.name }));
  const key = renamedKey(
    source.key,
    new Map(source.columns.map(({ name }, at) => [name, columns[at]!.name])),
  );
  return { ...source, columns, key, positional: false };
}

/** A constant is text, which a cast or the target's column may give another type. */
function withConstants(source: Source, constants: NonNullable<ColumnChanges['constants']>): Source {
  const texts = Object.values(constants).map((value) => (value === null ? null : String(value)));
  const added = Object.keys(constants).map((name): SourceColumn => ({
    name,
    type: 'TEXT',
    cells: 'canonical',
  }));
  return changing(source, { columns: [...source.columns, ...added], positional: false }, (batch) =>
    batch.withConstants(texts),
  );
}

function withCasts(
  source: Source,
  cast: Record<string, string>,
  conversion: Conversion,
  context: Context,
): Source {
  const types = byIndex(source, cast);
  const targetColumns = source.columns.map((column, at) =>
    types.has(at) ? targetColumnOf(column, types.get(at)!) : undefined,
  );
  // A cast replaces a guess, and so starts from the text.
  const from = source.columns.map((column): SourceColumn =>
    column.cells === 'guessed' ? { name: column.name, type: 'TEXT', cells: 'untyped' } : column,
  );
  const convert = converter({ ...source, columns: from }, targetColumns, conversion, context);
  const indexes = [...types.keys()].toSorted((a, b) => a - b);
  const columns = source.columns.map((column, at): SourceColumn =>
    targetColumns[at] ? { ...targetColumns[at], cells: 'canonical' } : column,
  );
  return changing(source, { columns }, (batch) => {
    const converted = convert(batch);
    batch.bytes = converted.bytes;
    batch.used = converted.used;
    for (let row = 0, at = 0; row < batch.rows; row++) {
      for (const index of indexes) {
        batch.cells[2 * (row * batch.width + index)] = converted.cells[at++]!;
        batch.cells[2 * (row * batch.width + index) + 1] = converted.cells[at++]!;
      }
    }
    return batch;
  });
}

function targetColumnOf(
  { name, nullable, nextId, fromPath }: SourceColumn,
  declaration: string,
): TargetColumn {
  const [, word, ...numbers] = CAST.exec(declaration)!;
  const type = word!.toUpperCase() as TypeName;
  const [first, second] = numbers.map((digits) => (digits === undefined ? undefined : Number(digits)));
  const targetColumn = { name, type, nullable, nextId, fromPath, ...HOLDS_ANY_TEXT };
  if (first === undefined) return targetColumn;
  if (type === 'DECIMAL' && first > 0) return { ...targetColumn, precision: first, scale: second ?? 0 };
  if (second === undefined && (type === 'TEXT' || type === 'BINARY'))
    return { ...targetColumn, length: first };
  if (second === undefined && type.includes('TIME')) return { ...targetColumn, scale: first };
  throw new WindlassError(
    'USAGE',
    `the cast of ${quoted(name)} to ${declaration} has sizes that ${type} does not take`,
  );
}

function changing(source: Source, description: Partial<Source>, change: (batch: Batch) => Batch): Source {
  async function* batches(): AsyncGenerator<Batch> {
    for await (const batch of source.batches) yield change(batch);
  }
  return { ...source, ...description, batches: batches() };
}
