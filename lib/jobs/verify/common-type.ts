import type { Source, SourceColumn } from '../../core/contracts/source.js';
import { isNumber, type TypeName } from '../../core/types.js';

/** How reliable a column's type is. The side with the less reliable type is read by the other side's type. */
export const TYPE_CONFIDENCE = { untyped: 0, inferred: 1, declared: 2 } as const;

export interface SideColumn extends SourceColumn {
  readonly typeConfidence: number;
}

export function sideColumn({ columns, spelling }: Source, index: number): SideColumn {
  const column = columns[index]!;
  // A database's text may be `untyped` too, but only because its length is unknown.
  const isFileText = column.cells === 'untyped' && spelling !== undefined;
  const typeConfidence = isFileText
    ? TYPE_CONFIDENCE.untyped
    : column.provisional
      ? TYPE_CONFIDENCE.inferred
      : TYPE_CONFIDENCE.declared;
  return { ...column, typeConfidence };
}

/** The type by which a column's own text is read. */
export function readingType(own: SideColumn, other: SideColumn): TypeName {
  if (own.typeConfidence < other.typeConfidence) return other.type;
  // A column of mixed kinds is inferred as JSON, whose strings keep their quotes, so read both sides that way.
  return own.typeConfidence === TYPE_CONFIDENCE.inferred &&
    own.typeConfidence === other.typeConfidence &&
    other.type === 'JSON'
    ? 'JSON'
    : own.type;
}

/** Returns the type in which to compare, such that a correctly copied value is equal on both sides. */
export function commonType(source: TypeName, target: TypeName): TypeName {
  if (source === 'BINARY') return target;
  for (const text of ['TEXT', 'JSON']) {
    if (source === text) return target;
    if (target === text) return source;
  }
  if (source === target || !isNumeric(source) || !isNumeric(target)) return target;
  // Compare as floats if either side is one, because a float's exact decimal may have more digits than the original.
  return (['FLOAT', 'DOUBLE'] as const).find((type) => type === source || type === target) ?? 'DECIMAL';
}

function isNumeric(type: TypeName): boolean {
  return type === 'BOOLEAN' || isNumber(type);
}
