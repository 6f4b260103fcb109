import { faultError, type Origin } from '../../core/fault.js';
import type { Row } from '../../core/types.js';
import { positionOf, withPosition } from '../position.js';
import { NOT_A_RECORD } from '../record-batcher.js';
import { isRecord } from '../value-text.js';

/** Takes an item of someone else's stream as a record. It keeps the position that it may have. */
export function positioned(item: unknown, origin: Origin, count: number): Row {
  if (!isRecord(item)) throw faultError(origin, count, NOT_A_RECORD);
  return (positionOf(item) ? item : withPosition(item, origin, count)) as Row;
}
