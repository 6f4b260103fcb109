import { type Batch, cellBytes, grown, NULL } from '../../core/batch.js';
import { viewOf } from '../../core/words.js';
import { type BasicType, FLAG } from './layout.js';
import type { PageWriter } from './page-writer.js';
import { MOST_EXTRA_BYTES, nullFlagOf, writeValue } from './value-writer.js';

/** As in Asakusa, a page ends with the record that brings it to this size. */
const PAGE_BYTES = 256 * 1024;

/** The longest record for which a page still fits its three-byte length, even if Snappy expands it. */
const MAX_RECORD_BYTES = 13 * 1024 * 1024;

export interface Field {
  readonly type: BasicType;
  /** Its column in the batches, or -1 if it is always NULL. */
  readonly column: number;
}

/** Gathers the rows of batches into pages. */
export class RecordPacker {
  private page: Buffer = Buffer.alloc(0);
  private used = 0;

  constructor(
    private readonly fields: readonly Field[],
    private readonly pages: PageWriter,
  ) {}

  /** Marks the rows that are too long, and reserves room for the others. Call it before `write`. */
  reserveFor(batch: Batch): void {
    const { rows } = batch;
    let longest = 0;
    let total = 0;
    for (let row = 0; row < rows; row++) {
      const size = cellBytes(batch, row);
      if (size > MAX_RECORD_BYTES) {
        const reason = `the record has ${size} bytes, past the limit of ${MAX_RECORD_BYTES} for Asakusa's files`;
        batch.refuse(row, { code: 'BAD_RECORD', reason });
      } else {
        longest = Math.max(longest, size);
        total += size;
      }
    }
    const extra = MOST_EXTRA_BYTES * (this.fields.length + 1);
    const needed = Math.min(this.used + total + rows * extra, PAGE_BYTES + longest + extra);
    if (needed > this.page.length) this.page = grown(this.page, this.used, needed - this.used);
  }

  /** The pages that the batch completes. */
  write({ bytes, cells, rows, width }: Batch): Buffer[] {
    const { fields } = this;
    const view = viewOf(bytes);
    const to = viewOf(this.page);
    const completed: Buffer[] = [];
    for (let row = 0; row < rows; row++) {
      let { used } = this;
      for (const { type, column } of fields) {
        const at = 2 * (row * width + column);
        const start = column < 0 ? NULL : cells[at]!;
        if (start === NULL) to.setUint8(used++, nullFlagOf(type));
        else used = writeValue(type, bytes, view, start, cells[at + 1]!, to, used);
      }
      if (fields.length === 0) to.setUint8(used++, FLAG.null);
      this.used = used;
      if (used >= PAGE_BYTES) completed.push(...this.flush());
    }
    return completed;
  }

  /** The unfinished page, if there is one. */
  flush(): Buffer[] {
    const records = this.page.subarray(0, this.used);
    this.used = 0;
    return records.length > 0 ? [this.pages.pack(records)] : [];
  }
}
