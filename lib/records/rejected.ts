import type { Fault } from '../core/fault.js';
import { withPositionOf } from './position.js';

/** A record that was found bad. It passes later operators untouched, to be rejected where the records are written. */
export class Rejected {
  constructor(
    readonly record: object,
    readonly fault: Fault,
  ) {
    withPositionOf(this, record);
  }
}
