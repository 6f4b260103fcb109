import { quoted, type WindlassError } from '../../../core/errors.js';
import { type Fault, faultError } from '../../../core/fault.js';
import type { Row } from '../../../core/types.js';
import { positionOf } from '../../position.js';
import { valueText } from '../../value-text.js';
import { isNull } from './canonical.js';
import type { Field } from './fields.js';
import { type KeyEncoder, keyEncoderFor } from './key-encoder.js';

/** The key columns of one input. `code` encodes a record's key as a string that sorts and compares as the values do. */
export class Key {
  private readonly encoders: readonly KeyEncoder[];

  constructor(
    readonly fields: readonly Field[],
    encoders = fields.map(({ type, name }) => keyEncoderFor(type, name)),
  ) {
    this.encoders = encoders;
  }

  code(record: Row): string | Fault {
    const { fields, encoders } = this;
    let code = '';
    for (let index = 0; index < fields.length; index++) {
      const part = encoders[index]!(record[fields[index]!.name]);
      if (typeof part !== 'string') return part;
      code += part;
    }
    return code;
  }

  hasNull(record: Row): boolean {
    return this.fields.some(({ name, type }) => isNull(record[name], type));
  }

  /** For a message, such as `shop = "A", day = NULL`. */
  describe(record: Row): string {
    return this.fields.map(({ name }) => `${name} = ${shown(record[name])}`).join(', ');
  }

  /** Makes the fault for a record whose key violates a constraint. */
  violation(record: Row, reason: string): Fault {
    const column = this.fields.length === 1 ? this.fields[0]!.name : undefined;
    return {
      code: 'CONSTRAINT',
      column,
      reason: `the key ${this.describe(record)} ${reason}`,
      redacted: `the key ${reason}`,
    };
  }
}

export function shown(value: unknown): string {
  const text = valueText(value);
  if (typeof text !== 'string') return 'NULL';
  return typeof value === 'string' || text.length > 80 ? quoted(text) : text;
}

/** Turns a fault into an error that fails the run. Only the main stream's records can be rejected instead. */
export function failureAt(record: Row, fault: Fault): WindlassError {
  const { origin, line } = positionOf(record)!;
  return faultError(origin, line, fault);
}
