import { quoted } from '../../core/errors.js';
import { firstRepeated } from '../../core/names.js';
import { type Column, type CsvLayout, MAX_COLUMNS, type Model, type TsvLayout } from '../../core/types.js';
import { type Attributes, type Elements, readAttributes } from './attributes.js';
import { describePosition, dmdlError } from './position.js';
import { propertyOf, type Structure } from './structure.js';
import type { Definition, Name } from './syntax.js';
import { withoutUndefined, toColumn } from './to-column.js';

export interface DmdlModel {
  readonly name: string;
  /** The segments of its `@namespace`. */
  readonly namespace: readonly string[] | undefined;
  readonly model: Model;
}

/** Warns once of each attribute that belongs to another tool. */
export function skipNotifier(warn: (message: string) => void): (attribute: Name) => void {
  const skipped = new Set<string>();
  return ({ text, at }) => {
    if (skipped.size === skipped.add(text).size) return;
    warn(`${describePosition(at)}: @${text} has no effect in Windlass, and was skipped`);
  };
}

/** Applies the attributes. It calls `skip` for each that belongs to another tool. */
export function toModel(
  { name, attributes: declared }: Definition,
  { properties }: Structure,
  skip: (attribute: Name) => void,
): DmdlModel {
  if (properties.size > MAX_COLUMNS)
    throw dmdlError(name.at, `a model has at most ${MAX_COLUMNS} properties`);
  const attributes = readAttributes(declared, 'model', skip);
  const csvFamily = (['windgate.csv', 'directio.csv'] as const).find((family) => attributes.has(family));
  const byProperty = new Map(
    [...properties.values()].map((property) => [
      property,
      toColumn(property, readAttributes(property.attributes, 'property', skip), csvFamily),
    ]),
  );
  const columns = [...byProperty.values()];
  refuseRepeats(name, columns);

  const key = attributes
    .get('windlass.key')
    ?.names('columns')
    .map((property) => byProperty.get(propertyOf(properties, property, name.text))!.name);
  if (key && firstRepeated(key) !== undefined) {
    attributes.get('windlass.key')!.refuse('columns', 'names a property twice');
  }
  const table = attributes.get('windgate.jdbc.table');
  if (table && columns.every(({ sqlName }) => sqlName === undefined)) {
    throw dmdlError(table.at, '@windgate.jdbc.table needs a property with @windgate.jdbc.column');
  }
  return {
    name: name.text,
    namespace: attributes.get('namespace')?.text('value')?.split('.'),
    model: withoutUndefined({
      name: name.text,
      columns,
      key,
      table: table?.text('name'),
      csv: csvFamily && csvLayout(attributes.get(csvFamily)!, csvFamily === 'directio.csv'),
      tsv: tsvLayout(attributes),
    }),
  };
}

function refuseRepeats(model: Name, columns: readonly Column[]): void {
  for (const kind of ['name', 'sqlName'] as const) {
    const repeated = firstRepeated(columns.flatMap((column) => column[kind] ?? []));
    if (repeated !== undefined)
      throw dmdlError(model.at, `${model.text} has two columns ${quoted(repeated)}`);
  }
}

function csvLayout(elements: Elements, isDirectIo: boolean): CsvLayout {
  return withoutUndefined({
    ...fileLayout(elements, isDirectIo),
    forceHeader: elements.flag('force_header'),
    true: elements.text('true'),
    false: elements.text('false'),
    date: elements.text('date'),
    datetime: elements.text('datetime'),
  });
}

function tsvLayout(attributes: Attributes): TsvLayout | undefined {
  const stream = attributes.get('windgate.stream_format');
  if (stream && stream.text('type')!.toLowerCase() !== 'tsv') stream.refuse('type', 'must be "tsv"');
  const directIo = attributes.get('directio.tsv');
  return stream ? {} : directIo && withoutUndefined(fileLayout(directIo, true));
}

function fileLayout(elements: Elements, isDirectIo: boolean): TsvLayout {
  return {
    charset: elements.text('charset'),
    hasHeader: elements.flag('has_header'),
    allowLinefeed: isDirectIo ? (elements.flag('allow_linefeed') ?? false) : undefined,
    compression: elements.text('compression'),
  };
}
