import type { Table } from '../../core/contracts/table.js';
import { WindlassError } from '../../core/errors.js';
import type { TableTargetOptions } from '../../core/options/definitions.js';

// Refusals of loads whose result would depend on rows that they were not told of, or cannot see.

const MODES = 'truncate (replace them), append, merge or delete';

export function modeRequired(label: string): WindlassError {
  return new WindlassError('MODE_REQUIRED', `${label} already holds rows; set the mode to ${MODES}`);
}

/** Where it is not known whether the table is empty. */
export function modeRequiredUnseen(label: string, cause: string): WindlassError {
  return new WindlassError('MODE_REQUIRED', `${label} may hold rows, as ${cause}; set the mode to ${MODES}`);
}

export function hiddenRows(label: string, outcome: string): WindlassError {
  const message = `${label} has row-level security, so ${outcome}; to work on only the rows that this account sees, pass --out rowSecurity=true`;
  return new WindlassError('UNSAFE', message);
}

/** Whether a policy may hide rows that the user has not agreed to leave aside. */
export function hidesRows(table: Table, { rowSecurity }: TableTargetOptions): boolean {
  return table.hasRowSecurity === true && !rowSecurity;
}

/** Adding rows needs no sight of the others, and the primary key itself refuses a second row for a hidden one. */
export function refuseHiddenRows(
  table: Table,
  key: readonly string[],
  options: TableTargetOptions,
  label: string,
): void {
  if (!hidesRows(table, options)) return;
  if (options.mode === 'truncate')
    throw hiddenRows(label, 'it may hold rows of others, which mode=truncate must not remove');
  const hasPrimaryKey = table.key.length > 0 && table.key.every((name) => key.includes(name));
  if (options.mode === 'merge' && !hasPrimaryKey)
    throw hiddenRows(label, 'mode=merge could add a second row for a key that is hidden');
}

/** Comes before a table is emptied. */
export function refuseHiddenCascade({ references = [] }: Table, label: string): void {
  const hidden = references.find((reference) => reference.cascades && reference.hidesRows);
  if (!hidden) return;
  const message = `${label}: emptying it would delete or change rows of ${hidden.child}, and this account cannot see whether that has any; mode=merge keeps them`;
  throw new WindlassError('UNSAFE', message);
}
