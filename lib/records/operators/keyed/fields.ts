import { quoted, WindlassError } from '../../../core/errors.js';
import { findColumns } from '../../../core/names.js';
import type { Column, Model, Row, TypeName } from '../../../core/types.js';

/** A column, whose type is unknown without a model. */
export interface Field {
  readonly name: string;
  readonly type?: TypeName;
}

/** Returns undefined for a model with no columns, which an empty source may have, so that no name is refused as unknown. */
export function columnsOf(model: Model | undefined): readonly Column[] | undefined {
  return model?.columns.length ? model.columns : undefined;
}

/** Calls `make` once: now with the model's columns if there is a model, or else later with the first record's properties. */
export function fromFields<Made>(
  model: Model | undefined,
  make: (fields: readonly Field[]) => Made,
): (record: Row) => Made {
  const columns = columnsOf(model);
  let made = columns && make(columns);
  return (record) => (made ??= make(fieldsOf(record)));
}

export function fieldsOf(record: Row): Field[] {
  return Object.keys(record).map((name) => ({ name }));
}

export function findFields<Found extends Field>(
  wanted: readonly string[],
  fields: readonly Found[],
  owner: string,
): Found[] {
  return findColumns(wanted, fields, owner).map((index) => fields[index]!);
}

/** Copies a column for use in other records. It keeps its type, and loses NOT NULL and its table and file attributes. */
export function movedColumn(column: Column, name: string): Column {
  const { nullable: _nullable, sqlName: _sqlName, csv: _csv, tsv: _tsv, ...kept } = column;
  return { ...kept, name };
}

/** Appends columns to a model. If the model uses `sqlName`, they get one too, or tables would leave them out. */
export function withColumns(model: Model, added: readonly Column[]): Model {
  const isNamed = model.columns.some(({ sqlName }) => sqlName !== undefined);
  const named = isNamed ? added.map((column) => ({ ...column, sqlName: column.name })) : added;
  return { ...model, columns: [...model.columns, ...named] };
}

/** Tables match names in any case, so names that differ only in case clash too. */
export function refuseClash(
  operator: string,
  names: readonly string[],
  added: readonly string[],
  hint: string,
): void {
  const taken = new Set(names.map((name) => name.toLowerCase()));
  const column = added.find((name) => taken.size === taken.add(name.toLowerCase()).size);
  if (column === undefined) return;
  const message = `${operator} would give two columns named ${quoted(column)}; ${hint}`;
  throw new WindlassError('COLUMN_MISMATCH', message, { column });
}

/** Makes a record of NULLs to copy from. The copies share one V8 shape, and keep even `__proto__` as an own property. */
export function blankOf(names: readonly string[]): Row {
  return Object.fromEntries(names.map((name) => [name, null]));
}
