import { type Batch, cellBytes } from '../core/batch.js';
import type { Context } from '../core/contracts/context.js';
import { advice, spelled } from '../core/options/advice.js';
import type { FileSourceOptions } from '../core/options/definitions.js';
import { LARGEST_RECORD_BYTES } from '../core/options/files.js';
import { MAX_COLUMNS } from '../core/types.js';

/** WindGate's limit, counted as it does: UTF-16 units of cell content. */
export const MAX_RECORD_CHARACTERS = 10_485_760;

/** A JSON escape is the longest spelling of a byte. */
const MAX_GROWTH = 6;

/** The maximum length of a text record, which keeps an endless record from filling memory. */
export interface RecordLimit {
  readonly characters: number;
  /** The limit on the raw record, in UTF-8. */
  readonly bytes: number;
  /** The limit and the way to raise it, for messages. */
  readonly description: string;
}

const limitHint = (): string => `which ${spelled('in', 'maxRecordBytes', 'N')} raises`;

export const DEFAULT_LIMIT: RecordLimit = {
  characters: MAX_RECORD_CHARACTERS,
  bytes: 3 * (MAX_RECORD_CHARACTERS + MAX_COLUMNS),
  get description() {
    return `the limit of ${MAX_RECORD_CHARACTERS} characters, ${limitHint()}`;
  },
};

export function limitOfBytes(bytes: number): RecordLimit {
  return { characters: bytes, bytes, description: `the limit of ${bytes} bytes, ${limitHint()}` };
}

export function recordLimitOf(
  { maxRecordBytes }: Pick<FileSourceOptions, 'maxRecordBytes'>,
  usual = DEFAULT_LIMIT,
): RecordLimit {
  return maxRecordBytes === undefined ? usual : limitOfBytes(maxRecordBytes);
}

/** Warns of the rows that a reader with this limit would refuse. `write` gives the UTF-8 of rows. */
export function warnOfLongRecords(
  batch: Batch,
  write: (batch: Batch) => Buffer,
  limit: RecordLimit,
  context: Context,
): void {
  for (let row = 0; row < batch.rows; row++) {
    if (2 * MAX_GROWTH * cellBytes(batch, row) < limit.characters) continue;
    const record = write(batch.slice(row, row + 1));
    if (record.length <= limit.bytes && record.toString().length <= limit.characters) continue;
    // Round up, so that many long records give only a few distinct warnings.
    const size = Math.min(2 ** Math.ceil(Math.log2(record.length)), LARGEST_RECORD_BYTES);
    context.warn(
      record.length > size
        ? `a record has more than ${size} bytes, so Windlass cannot read the file back`
        : `a record is longer than Windlass reads by default; to read it back, ${advice('in', 'maxRecordBytes', size)}, or more`,
    );
  }
}
