import type { PlainFormat } from '../../core/kernel-codes.js';

/** All that the kernels need to convert between a column's PLAIN values and canonical text. */
export interface PlainType {
  readonly format: PlainFormat;
  /** The decimal places of a number, or of the seconds of a time. */
  readonly scale?: number;
  /** Any of `MomentFlag`. */
  readonly flags?: number;
}
