import { ByteWriter } from 'hyparquet-writer';
import { type Batch, grown, NULL } from '../../../core/batch.js';
import { viewOf } from '../../../core/words.js';
import type { Bytes } from '../bytes.js';
import { writeRleBitPackedHybrid } from './hyparquet-writer.js';
import { MOST_GROWTH } from './plain-values.js';
import type { Storage } from './storage.js';

const EMPTY = Buffer.alloc(0);

/** The cells of one column since its last page, as PLAIN values. */
export class PageBuilder implements Bytes {
  bytes: Buffer = EMPTY;
  view = viewOf(EMPTY);
  used = 0;
  rows = 0;
  nulls = 0;
  /** For each row, 0 if it is NULL, else 1. */
  private levels: Buffer = EMPTY;

  constructor(private readonly storage: Storage) {}

  /** `text` is the batch's bytes. */
  add({ cells, rows, width }: Batch, text: Bytes, column: number): void {
    if (this.rows + rows > this.levels.length) this.levels = grown(this.levels, this.rows, rows);
    const { levels } = this;
    const { write } = this.storage;
    let { used } = this;
    for (let row = this.rows, last = row + rows, at = 2 * column; row < last; row++, at += 2 * width) {
      const start = cells[at]!;
      if (start === NULL) {
        levels[row] = 0;
        this.nulls++;
        continue;
      }
      const end = cells[at + 1]!;
      const most = end - start + MOST_GROWTH;
      if (used + most > this.bytes.length) this.view = viewOf((this.bytes = grown(this.bytes, used, most)));
      levels[row] = 1;
      used = write(text, start, end, this, used);
    }
    this.used = used;
    this.rows += rows;
  }

  /** The body of a data page of version 1. The builder is then empty. */
  take(): Buffer {
    const { type, repetition_type } = this.storage.element;
    const values = this.bytes.subarray(0, this.used);
    const body = Buffer.concat([
      repetition_type === 'REQUIRED' ? EMPTY : packedLevels(this.levels.subarray(0, this.rows)),
      type === 'BOOLEAN' ? packedBits(values) : values,
    ]);
    this.used = this.rows = this.nulls = 0;
    return body;
  }
}

function packedLevels(levels: Buffer): Uint8Array {
  const writer = new ByteWriter(16 + (levels.length >> 3));
  writer.appendUint32(0);
  const length = writeRleBitPackedHybrid(writer, levels, 1);
  writer.view.setUint32(0, length, true);
  return writer.getBytes();
}

function packedBits(flags: Buffer): Uint8Array {
  const bits = new Uint8Array(Math.ceil(flags.length / 8));
  for (let index = 0; index < flags.length; index++) bits[index >> 3]! |= flags[index]! << (index & 7);
  return bits;
}
