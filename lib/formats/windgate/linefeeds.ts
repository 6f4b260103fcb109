import { LF } from '../../core/ascii.js';
import type { Batch } from '../../core/batch.js';
import type { Fault } from '../../core/fault.js';

export const FORBIDDEN_LINEFEED: Fault = {
  code: 'BAD_RECORD',
  reason: 'a cell holds a line feed, which the model forbids; allow_linefeed = TRUE allows it',
};

export function hasLinefeed({ bytes, lines, rows, spans }: Batch, row: number): boolean {
  const isOneLine = row + 1 < rows && lines[row + 1] === lines[row]! + 1;
  return !isOneLine && bytes.subarray(spans![2 * row], spans![2 * row + 1]).includes(LF);
}
