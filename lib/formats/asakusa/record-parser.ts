import { isUtf8 } from 'node:buffer';
import { BatchBuilder, FIRST_BATCH_BYTES } from '../../core/batch-builder.js';
import { type Batch, NULL } from '../../core/batch.js';
import { quoted } from '../../core/errors.js';
import { faultError, type Origin } from '../../core/fault.js';
import { refuseCell } from '../respell.js';
import type { Property } from './layout.js';
import { InvalidValue, ValueReader } from './value-reader.js';

/** Turns the pages of one file into batches. */
export class RecordParser {
  private readonly builder: BatchBuilder;
  private readonly values: ValueReader;
  private records = 0;

  constructor(
    private readonly properties: readonly Property[],
    private readonly origin: Origin,
    private readonly className: string,
  ) {
    this.builder = new BatchBuilder(origin, properties.length, FIRST_BATCH_BYTES);
    this.values = new ValueReader(this.builder);
  }

  start(page: Buffer): void {
    this.values.start(page);
  }

  /** Continues reading the page. Returns a batch if one fills before the page ends. */
  nextFull(): Batch | undefined {
    const { properties, builder, values } = this;
    let index = 0;
    try {
      while (!values.done && !builder.full) {
        for (index = 0; index < properties.length; index++) values.read(properties[index]!);
        builder.endRow(++this.records);
      }
    } catch (error) {
      if (!(error instanceof InvalidValue)) throw error;
      throw faultError(this.origin, this.records + 1, {
        code: 'BAD_RECORD',
        column: properties[index]!.name,
        reason: `${error.message}; the file is corrupt, or the model does not match its class ${quoted(this.className)}`,
      });
    }
    return builder.full ? this.rest() : undefined;
  }

  /** The records read since the last batch, if there are any. */
  rest(): Batch | undefined {
    if (this.builder.rows === 0) return undefined;
    const batch = this.builder.take();
    const isValidJoined = isUtf8(batch.bytes.subarray(0, batch.used));
    for (const [column, { name, type }] of this.properties.entries()) {
      if (type === 'TEXT') refuseInvalidText(batch, column, name, isValidJoined);
    }
    return batch;
  }
}

/**
 * Marks cells that are not UTF-8. They are contiguous, so if they are valid as a whole, only their boundaries need
 * checking.
 */
function refuseInvalidText(batch: Batch, column: number, name: string, isValidJoined: boolean): void {
  const { bytes, cells, used } = batch;
  const isInside = (offset: number): boolean => offset < used && (bytes[offset]! & 0xc0) === 0x80;
  for (let row = 0, at = 2 * column; row < batch.rows; row++, at += 2 * batch.width) {
    const start = cells[at]!;
    const end = cells[at + 1]!;
    if (start === NULL || (isValidJoined && !isInside(start) && !isInside(end))) continue;
    if (!isUtf8(bytes.subarray(start, end))) refuseCell(batch, at, name, 'is not valid UTF-8');
  }
}
