import type { Source } from '../../../core/contracts/source.js';
import { isAssignable } from '../../../core/assignable.js';
import { quoted, WindlassError } from '../../../core/errors.js';
import { columnIndexes } from '../../../core/names.js';
import type { Column } from '../../../core/types.js';

type Described = Pick<Source, 'origin' | 'columns'>;

/** For each column of a set's first file, its index in a later one. */
export function sameColumns(first: Described, later: Described): number[] {
  const mismatch = (has: string, other: string): WindlassError =>
    new WindlassError('COLUMN_MISMATCH', `${later.origin.name} ${has}, but ${first.origin.name} ${other}`, {
      source: later.origin.name,
    });
  const found = columnIndexes(
    first.columns.map(({ name }) => name),
    later.columns.map(({ name }) => name),
  );
  const taken = new Set<number>();
  const indexes = first.columns.map((column, at) => {
    const index = found[at]!;
    const own = later.columns[index];
    if (!own || taken.has(index)) throw mismatch(`has no column ${quoted(column.name)}`, 'has');
    if (column.cells === 'canonical' ? !isAssignable(column, own) : column.type !== own.type)
      throw mismatch(`has ${quoted(own.name)} as ${typeOf(own)}`, `as ${typeOf(column)}`);
    taken.add(index);
    return index;
  });
  const extra = later.columns.find((_column, index) => !taken.has(index));
  if (extra)
    throw mismatch(`has a column ${quoted(extra.name)}`, 'has not; the columns option picks those to read');
  return indexes;
}

function typeOf({ type, length, precision, scale }: Column): string {
  const sizes = [length, precision, scale].filter((size) => size !== undefined);
  return sizes.length > 0 ? `${type}(${sizes.join(',')})` : type;
}
