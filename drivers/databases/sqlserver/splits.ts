import type { KeyRangeOptions } from '../../../lib/core/contracts/table-division.js';
import { isInteger } from '../../../lib/core/types.js';
import { MAX_UNITS } from './types.js';

const QUOTABLE = ['DATE', 'TIME', 'DATETIME', 'TIMESTAMPTZ', 'UUID'];

export const keyRules: KeyRangeOptions = {
  literalOf(value, { type, length = Infinity }) {
    // This style keeps every digit of money and of times, in a form that no language reads otherwise.
    const text = `CONVERT(varchar(50), ${value}, 126)`;
    if (isInteger(type) || type === 'DECIMAL') return text;
    if (QUOTABLE.includes(type)) return `QUOTENAME(${text}, '''')`;
    if (type !== 'TEXT' || length > MAX_UNITS) return undefined;
    const bytes = `CONVERT(varbinary(max), CONVERT(nvarchar(max), ${value}))`;
    return `CONCAT('CONVERT(nvarchar(${MAX_UNITS}), ', CONVERT(varchar(max), ${bytes}, 1), ')')`;
  },
};
