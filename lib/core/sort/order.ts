import { findColumns, namesOf } from '../names.js';
import type { Column } from '../types.js';

export interface OrderedColumn {
  readonly index: number;
  readonly descending: boolean;
}

/** Each term is `name`, `+name`, `-name`, `name ASC` or `name DESC`, unless a column has just that name. */
export function orderOf(terms: readonly string[], columns: readonly Column[]): OrderedColumn[] {
  const parsed = terms.map((term) => {
    if (columns.some(({ name }) => name === term)) return { name: term, descending: false };
    const [, sign, signed, worded, word] = /^([+-])\s*(.*)$|^(.*\S)\s+(asc|desc)$/is.exec(term) ?? [];
    return { name: signed ?? worded ?? term, descending: sign === '-' || word?.toLowerCase() === 'desc' };
  });
  return findColumns(namesOf(parsed), columns, 'the source of the order').map((index, at) => ({
    index,
    descending: parsed[at]!.descending,
  }));
}
