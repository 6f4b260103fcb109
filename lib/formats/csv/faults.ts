import type { Fault } from '../../core/fault.js';
import { MAX_COLUMNS } from '../../core/types.js';
import type { RecordLimit } from '../record-limit.js';

const QUOTING = String.raw`if a backslash escapes quotes, pass --in 'escape=\', or if cells are never quoted, empty the quote option with --in quote=`;

export function recordTooLong({ description }: RecordLimit): Fault {
  return { code: 'BAD_RECORD', reason: `the record is longer than ${description}; a quote may be unclosed` };
}

export const TOO_MANY_FIELDS: Fault = {
  code: 'BAD_RECORD',
  reason: `the record has more than the limit of ${MAX_COLUMNS} fields`,
};

export const UNCLOSED_QUOTE: Fault = {
  code: 'BAD_RECORD',
  reason: `a quote opened in this record is never closed; ${QUOTING}`,
};

export const STRAY_QUOTE: Fault = {
  code: 'BAD_RECORD',
  reason: `there is a quote in the middle of a cell; ${QUOTING}`,
};

export const MERGED_ROWS: Fault = {
  code: 'BAD_RECORD',
  reason: `a quoted cell runs over lines that could each be a row; if cells are never quoted, pass --in quote=, or if it is one cell, --in 'quote="'`,
};

/** A parser's other faults are about the number of fields. */
export function isAboutQuotes(fault: Fault | undefined): boolean {
  return fault === STRAY_QUOTE || fault === MERGED_ROWS;
}

export function wrongFieldCount(expected: number, found: number): Fault {
  return {
    code: 'BAD_RECORD',
    reason: `expected ${expected} ${expected === 1 ? 'field' : 'fields'}, but found ${found}`,
  };
}
