import type { Fault } from '../core/fault.js';
import { withPositionOf } from './position.js';

/** A record that was found bad. It passes later operators untouched, to be rejected where the records are written. */
export class Rejected {
  readonly record: object;
  readonly fault: Fault;

  constructor(record: object, fault: Fault) {
    this.record = record;
    this.fault = fault;
    withPositionOf(this, record);
  }
}
