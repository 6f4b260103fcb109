import { integerRange } from './checks/integer.js';
import type { TargetColumn } from './target-column.js';
import { hasDate, isInteger } from './types.js';

/** Whether every canonical value of `column` fits `targetColumn`, so that no cell needs checking. */
export function isAssignable(targetColumn: TargetColumn, column: TargetColumn): boolean {
  if (isInteger(targetColumn.type) && isInteger(column.type)) {
    return contains(
      targetColumn.range ?? integerRange(targetColumn.type),
      column.range ?? integerRange(column.type),
    );
  }
  if (
    targetColumn.type !== column.type ||
    (column.extended && !targetColumn.extended && hasExtendedValues(column))
  )
    return false;
  if (targetColumn.finiteOnly && !column.finiteOnly && targetColumn.type !== 'DECIMAL') return false;
  const covers = (limit: 'length' | 'maxBytes' | 'scale', most: number): boolean =>
    (targetColumn[limit] ?? most) >= (column[limit] ?? most);
  switch (targetColumn.type) {
    case 'DECIMAL':
      if (targetColumn.storedAsNumber || targetColumn.range) return false;
      return (
        (targetColumn.precision ?? targetColumn.scale) === undefined ||
        (targetColumn.scale === column.scale &&
          (targetColumn.precision ?? Infinity) >= (column.precision ?? Infinity))
      );
    case 'TIME':
      return (
        covers('scale', 9) &&
        (!column.timeRange || contains(targetColumn.timeRange ?? [0, 0], column.timeRange))
      );
    case 'DATETIME':
    case 'TIMESTAMPTZ':
      return covers('scale', 9);
    default:
      return covers('length', Infinity) && covers('maxBytes', Infinity);
  }
}

function hasExtendedValues({ type }: TargetColumn): boolean {
  return type === 'DECIMAL' || hasDate(type);
}

function contains<Bound>(
  [min, max]: readonly [Bound, Bound],
  [least, most]: readonly [Bound, Bound],
): boolean {
  return min <= least && max >= most;
}
