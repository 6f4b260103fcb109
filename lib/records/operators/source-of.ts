import { positionOf } from '../position.js';

/** The file or table that a record was read from, and its line or number there. It follows a record through operators. */
export function sourceOf(record: object): { source: string; line: number } | undefined {
  const position = positionOf(record);
  return position && { source: position.origin.name, line: position.line };
}
