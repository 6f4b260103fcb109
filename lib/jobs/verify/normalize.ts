import { arrayText, type Elements, parseArray } from '../../core/array-literal.js';
import { MINUS, POINT, skipDigits, SPACE, ZERO } from '../../core/ascii.js';
import type { Rules } from '../../core/checks/cell-check.js';
import { checkFor } from '../../core/checks/check-for.js';
import { HOLDS_ANY_TEXT, type TargetColumn } from '../../core/target-column.js';
import { type Column, isFloat, type TypeName } from '../../core/types.js';
import type { Respell } from '../../formats/respell.js';
import { canonicalJson } from './canonical-json.js';

/** Returns the rewrites that give each value a single spelling, where its type or database column allows several. */
export function normalizersFor(
  { type, elementType }: TargetColumn,
  columns: readonly Column[],
  rules: Rules,
): Respell[] {
  if (elementType) return [withNormalElements(elementType, rules)];
  if (type === 'DECIMAL') return [withoutTrailingZeros];
  if (isFloat(type)) return [withoutSignOfZero];
  if (type === 'JSON') return [(batch, at) => batch.rewrite(at, canonicalJson(batch.text(at)!))];
  if (type !== 'TEXT') return [];
  const isDeclared = (pattern: RegExp): boolean =>
    columns.some(({ native }) => pattern.test(native?.declaration ?? ''));
  if (isDeclared(/^char(?:acter)?\(/)) return [withoutPadding];
  return isDeclared(/^set\(/) ? [withSortedMembers] : [];
}

/** Normalizes each array element by temporarily making it the cell's text. */
function withNormalElements(type: TypeName, rules: Rules): Respell {
  const targetColumn = { name: '', type, ...HOLDS_ANY_TEXT };
  const check = checkFor(targetColumn, rules);
  const respells = normalizersFor(targetColumn, [], rules);
  return (batch, at) => {
    function plain(element: Elements[number]): Elements[number] {
      if (typeof element !== 'string') return element && element.map(plain);
      batch.rewrite(at, element);
      if (check?.repair(batch, at) !== undefined || batch.text(at) === null) return element;
      for (const respell of respells) respell(batch, at);
      return batch.text(at);
    }
    const elements = parseArray(batch.text(at)!);
    if (elements) batch.rewrite(at, arrayText(elements.map(plain)));
  };
}

const withoutTrailingZeros: Respell = ({ bytes, cells }, at) => {
  const start = cells[at]!;
  let end = cells[at + 1]!;
  if (bytes[end - 1] !== ZERO) return;
  const point = skipDigits(bytes, bytes[start] === MINUS ? start + 1 : start, end);
  if (point >= end || bytes[point] !== POINT || skipDigits(bytes, point + 1, end) < end) return;
  while (bytes[end - 1] === ZERO) end--;
  cells[at + 1] = end === point + 1 ? point : end;
};

/** SQLite and MariaDB keep no negative zero. */
const withoutSignOfZero: Respell = ({ bytes, cells }, at) => {
  const start = cells[at]!;
  if (cells[at + 1] === start + 2 && bytes[start] === MINUS && bytes[start + 1] === ZERO) cells[at]!++;
};

const withoutPadding: Respell = ({ bytes, cells }, at) => {
  while (cells[at + 1]! > cells[at]! && bytes[cells[at + 1]! - 1] === SPACE) cells[at + 1]!--;
};

const withSortedMembers: Respell = (batch, at) =>
  batch.rewrite(at, [...new Set(batch.text(at)!.split(','))].toSorted().join(','));
