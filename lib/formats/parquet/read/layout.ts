import type { ColumnChunk, SchemaElement } from 'hyparquet';
import type { SourceColumn } from '../../../core/contracts/source.js';
import { quoted, WindlassError } from '../../../core/errors.js';
import { findColumns, firstRepeated, namesOf } from '../../../core/names.js';
import { advice } from '../../../core/options/advice.js';
import { MAX_COLUMNS } from '../../../core/types.js';
import { CODECS } from '../codecs.js';
import { MAGIC } from '../limits.js';
import { damaged, ParquetError, requireCount, withPosition } from './errors.js';
import { type Field, fieldOf } from './field.js';
import type { Footer } from './footer.js';
import { type RangeIndex, writerHints, type WriterHints } from './writer-hints.js';

/** Where one column of a row group lies. */
export interface Chunk {
  readonly start: number;
  readonly end: number;
  readonly codec: string;
}

/** A row group, as plain JSON. With the fields, it is all that is needed to read the group. */
export interface Group {
  /** The rows of the file before it. */
  readonly before: number;
  readonly rows: number;
  /** One for each field that is stored. */
  readonly chunks: readonly Chunk[];
}

/** A column that the file's metadata defines, and that has no pages. */
interface RangeField {
  readonly column: SourceColumn;
  readonly range: RangeIndex;
}

export interface Layout {
  readonly fields: readonly (Field | RangeField)[];
  readonly groups: readonly Group[];
}

/** A column at the top of the schema. */
interface TopColumn {
  readonly name: string;
  readonly element: SchemaElement;
  /** The index of its first chunk in a row group. */
  readonly leaf: number;
}

/** Checks all that the footer says of the wanted columns, so that a file is refused before any row is read. */
export function layoutOf(footer: Footer, wanted: readonly string[] | undefined, name: string): Layout {
  try {
    const writer = writerHints(footer);
    const all = withIndex(topColumnsOf(footer.schema), writer);
    const chosen = wanted ? findColumns(wanted, all, name).map((index) => all[index]!) : all;
    if (chosen.length > MAX_COLUMNS) throw new ParquetError(`the file has more than ${MAX_COLUMNS} columns`);
    const fields = chosen.map((top): Field | RangeField => {
      if (!('element' in top))
        return { column: { name: top.name, type: 'LONG', cells: 'canonical' }, range: top };
      const field = fieldOf(top.element, writer);
      if (typeof field !== 'string') return { ...field, column: { ...field.column, name: top.name } };
      const message = `${name}: column ${quoted(top.name)} is ${field}, which is not supported; to read the others, ${advice('in', 'columns', ['NAME', 'NAME'])}`;
      throw new WindlassError('USAGE', message, { source: name, column: top.name });
    });
    if (fields.length === 0 && footer.num_rows > 0n)
      throw new ParquetError('the file has rows but no columns');
    return {
      fields,
      groups: groupsOf(
        footer,
        chosen.filter((top) => 'element' in top),
      ),
    };
  } catch (error) {
    throw withPosition(error, name);
  }
}

/** Names the levels of a pandas index, and adds a column for a range index. A real column keeps its name if they clash. */
function withIndex(tops: readonly TopColumn[], { columns, range }: WriterHints): (TopColumn | RangeIndex)[] {
  const taken = new Set(namesOf(tops));
  const named = tops.map((top) => {
    const name = columns.get(top.name)?.indexName;
    return name === undefined || taken.has(name) ? top : { ...top, name };
  });
  return range && !taken.has(range.name) ? [...named, range] : named;
}

/** The schema is a tree, listed depth first. */
function topColumnsOf([root, ...elements]: readonly SchemaElement[]): TopColumn[] {
  const tops: TopColumn[] = [];
  let leaf = 0;
  let nested = 0;
  for (const element of elements) {
    if (typeof element.name !== 'string') throw damaged('a column has no name');
    if (nested > 0) nested--;
    else tops.push({ name: element.name, element, leaf });
    nested += requireCount(element.num_children ?? 0, 'a count of columns');
    if (!element.num_children) leaf++;
  }
  if (nested > 0 || tops.length !== root?.num_children) throw damaged('its schema is incomplete');
  const repeated = firstRepeated(namesOf(tops));
  if (repeated !== undefined) throw new ParquetError(`two columns are named ${quoted(repeated)}`);
  return tops;
}

function groupsOf(footer: Footer, tops: readonly TopColumn[]): Group[] {
  const groups: Group[] = [];
  let before = 0;
  for (const { num_rows, columns } of footer.row_groups) {
    const rows = requireCount(num_rows, 'a count of rows');
    if (rows === 0) continue;
    groups.push({
      before,
      rows,
      chunks: tops.map((top) => chunkOf(columns[top.leaf], top, rows, footer.offset)),
    });
    before += rows;
  }
  const stated = requireCount(footer.num_rows, 'its count of rows');
  if (stated !== before) throw damaged(`it claims ${stated} rows, but its row groups have ${before}`);
  return groups;
}

function chunkOf(
  chunk: ColumnChunk | undefined,
  { name, element }: TopColumn,
  rows: number,
  limit: number,
): Chunk {
  const column = `column ${quoted(name)}`;
  if (chunk?.crypto_metadata) throw new ParquetError(`${column} is encrypted, which is not supported`);
  if (chunk?.file_path) throw new ParquetError(`${column} lies in another file, which is not supported`);
  const data = chunk?.meta_data;
  if (
    !data ||
    data.type !== element.type ||
    data.path_in_schema[0] !== element.name ||
    data.num_values !== BigInt(rows)
  ) {
    throw damaged(`a row group does not match the schema or its count of rows in ${column}`);
  }
  if (!CODECS.some((codec) => codec.name === data.codec)) {
    const codec = data.codec ?? 'an unknown codec';
    throw new ParquetError(`${column} is compressed with ${codec}; only snappy, gzip and none are supported`);
  }
  const firstPage = requireCount(data.data_page_offset, 'an offset');
  // Some writers give 0 for a dictionary that is not there.
  const start = Math.min(requireCount(data.dictionary_page_offset ?? 0, 'an offset') || firstPage, firstPage);
  const end = start + requireCount(data.total_compressed_size, 'a size');
  if (start < MAGIC.length || end > limit) throw damaged(`${column} lies outside it`);
  return { start, end, codec: data.codec };
}
