import type { KeyRangeOptions } from '../../../lib/core/contracts/table-division.js';
import { isInteger } from '../../../lib/core/types.js';

/** The types that can bound a range. ENUM sorts differently than it compares, and TIMESTAMP's text needs a zone. */
const QUOTABLE = /^(?:(?:var)?char|\w*text|date|datetime|time|uuid)$/;

export const keyRules: KeyRangeOptions = {
  literalOf(value, { type, storage }) {
    if (/binary$|blob$/.test(storage)) return `concat('x''', hex(${value}), '''')`;
    if (QUOTABLE.test(storage)) return `quote(CAST(${value} AS CHAR))`;
    return storage !== 'bit' && (isInteger(type) || type === 'DECIMAL')
      ? `CAST(${value} AS CHAR)`
      : undefined;
  },
  rowAfter: (skipped) => `LIMIT 1 OFFSET ${skipped}`,
};
