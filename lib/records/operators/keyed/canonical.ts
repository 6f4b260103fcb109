import { singleRow } from '../../../core/batch.js';
import { checkFor } from '../../../core/checks/check-for.js';
import type { Fault } from '../../../core/fault.js';
import { HOLDS_ANY_TEXT } from '../../../core/target-column.js';
import { isInteger, type TypeName } from '../../../core/types.js';
import { valueText } from '../../value-text.js';

/** Returns a function that converts any value that `write()` accepts for a type to canonical text, or to a fault. */
export function canonicalReader(type: TypeName, column: string): (value: unknown) => string | null | Fault {
  const check = checkFor({ name: column, type, ...HOLDS_ANY_TEXT }, { onLoss() {} });
  const batch = singleRow();

  return (value) => {
    const text = valueText(value);
    if (text === null) return null;
    if (typeof text !== 'string') return { code: 'BAD_VALUE', column, reason: text.reason };
    if (typeof value === 'number' && isInteger(type) && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
      const reason = 'is too large for a JavaScript number to be exact; give a bigint';
      return { code: 'BAD_VALUE', column, value: text, reason };
    }
    if (!check) return text;
    batch.used = 0;
    batch.rewrite(0, text);
    if (check.isCanonical(batch.bytes, 0, batch.used)) return text;
    const reason = check.repair(batch, 0);
    return reason === undefined ? batch.text(0) : { code: 'BAD_VALUE', column, value: text, reason };
  };
}

/** Whether `write()` would store NULL: for a missing property, or for blank text in a column that is not TEXT. */
export function isNull(value: unknown, type: TypeName | undefined): boolean {
  if (typeof value !== 'string') return value === null || value === undefined;
  return type !== undefined && type !== 'TEXT' && value.trim() === '';
}
