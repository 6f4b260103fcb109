import type { Source, SourceColumn } from '../../core/contracts/source.js';
import { isNumber, type TypeName } from '../../core/types.js';

/** How much a column's type says of its values. One that says less is read by the other side's type. */
export const FIRMNESS = { untyped: 0, inferred: 1, declared: 2 } as const;

export interface SideColumn extends SourceColumn {
  readonly firmness: number;
}

export function sideColumn({ columns, spelling }: Source, index: number): SideColumn {
  const column = columns[index]!;
  // A database's text is untyped only as to its length.
  const isFileText = column.cells === 'untyped' && spelling !== undefined;
  const firmness = isFileText ? FIRMNESS.untyped : column.provisional ? FIRMNESS.inferred : FIRMNESS.declared;
  return { ...column, firmness };
}

/** The type by which a column's own text is read. */
export function readingType(own: SideColumn, other: SideColumn): TypeName {
  if (own.firmness < other.firmness) return other.type;
  // Values of several kinds are inferred to be JSON, which has strings in their quotes.
  return own.firmness === FIRMNESS.inferred && own.firmness === other.firmness && other.type === 'JSON'
    ? 'JSON'
    : own.type;
}

/** The type in which a value that a copy has taken from one type to another is the same on both sides. */
export function commonType(source: TypeName, target: TypeName): TypeName {
  if (source === 'BINARY') return target;
  for (const text of ['TEXT', 'JSON']) {
    if (source === text) return target;
    if (target === text) return source;
  }
  if (source === target || !isNumeric(source) || !isNumeric(target)) return target;
  // A number becomes a float only if it keeps its digits, and a float may have been given more of them.
  return (['FLOAT', 'DOUBLE'] as const).find((type) => type === source || type === target) ?? 'DECIMAL';
}

function isNumeric(type: TypeName): boolean {
  return type === 'BOOLEAN' || isNumber(type);
}
