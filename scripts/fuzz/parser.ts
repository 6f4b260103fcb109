import type { WindlassError } from '../../lib/core/errors.js';
import type { Random } from './random.js';

export interface Case {
  readonly input: Uint8Array;
  /** All else that decides the outcome, as JSON. */
  readonly settings?: object;
}

export interface Parser<Made extends Case = Case> {
  make(random: Random): Made;
  /** `folder` is for files of its own. */
  parse(made: Made, folder: string): unknown;
  needsLine?(error: WindlassError): boolean;
}

export function textOf({ input }: Case): string {
  return Buffer.from(input).toString();
}
