import { type Batch, grown } from '../../../core/batch.js';
import { areas, asInt32s, kernelFunction, kernelResults } from '../../../core/kernel.js';
import type { Storage } from './storage.js';

const writePlainValues = kernelFunction('writePlainValues');
const packBits = kernelFunction('packBits');

const EMPTY = Buffer.alloc(0);

/** No value is longer than its cell by more than this. */
const MOST_GROWTH = 16;

/** A batch in the kernels' memory, with room for any of its columns as PLAIN values. */
export interface LoadedBatch {
  readonly batch: Batch;
  readonly text: Buffer;
  readonly cells: Buffer;
  readonly levels: Buffer;
  readonly values: Buffer;
}

/** The result is valid until the next call of `areas`. */
export function loaded(batch: Batch): LoadedBatch {
  const { rows, width, used } = batch;
  const [text, cells, levels, values] = areas(used, 8 * rows * width, rows, used + MOST_GROWTH * rows);
  batch.bytes.copy(text, 0, 0, used);
  asInt32s(cells).set(batch.cells.subarray(0, 2 * rows * width));
  return { batch, text, cells, levels, values };
}

/** The cells of one column since its last page, as PLAIN values. */
export class PageBuilder {
  used = 0;
  rows = 0;
  nulls = 0;
  private bytes: Buffer = EMPTY;
  /** For each row, 0 if it is NULL, else 1. */
  private levels: Buffer = EMPTY;

  constructor(private readonly storage: Storage) {}

  /** A boolean has a byte of its own here. */
  get values(): Buffer {
    return this.bytes.subarray(0, this.used);
  }

  add({ batch: { rows, width }, text, cells, levels, values }: LoadedBatch, column: number): void {
    const { format, scale = 0 } = this.storage.plain;
    const first = cells.byteOffset + 8 * column;
    const out = values.byteOffset;
    const size = writePlainValues(
      format,
      scale,
      text.byteOffset,
      first,
      8 * width,
      rows,
      levels.byteOffset,
      out,
    );
    this.nulls += kernelResults()[0];
    if (this.rows + rows > this.levels.length) this.levels = grown(this.levels, this.rows, rows);
    if (this.used + size > this.bytes.length) this.bytes = grown(this.bytes, this.used, size);
    this.rows += levels.copy(this.levels, this.rows);
    this.used += values.copy(this.bytes, this.used, 0, size);
  }

  /** The body of a data page of version 1. The builder is then empty. */
  take(): Buffer {
    const { type, repetition_type } = this.storage.element;
    const body = Buffer.concat([
      repetition_type === 'REQUIRED' ? EMPTY : this.encodedLevels(),
      type === 'BOOLEAN' ? packed(this.values) : this.values,
    ]);
    this.used = this.rows = this.nulls = 0;
    return body;
  }

  /** Their length, and then one run of the hybrid encoding: of a repeated level if it can be, else of packed bits. */
  private encodedLevels(): Buffer {
    const { rows, nulls, levels } = this;
    const isRepeated = nulls === 0 || nulls === rows;
    const run = isRepeated ? levels.subarray(0, 1) : packed(levels.subarray(0, rows));
    const header = varInt(isRepeated ? 2 * rows : 2 * run.length + 1);
    const encoded = Buffer.concat([Buffer.alloc(4), header, run]);
    encoded.writeUInt32LE(encoded.length - 4);
    return encoded;
  }
}

function packed(flags: Buffer): Buffer {
  const [area] = areas(flags.length);
  area.set(flags);
  packBits(area.byteOffset, flags.length);
  return Buffer.from(area.subarray(0, Math.ceil(flags.length / 8)));
}

function varInt(value: number): Buffer {
  const bytes = [];
  for (; value >= 0x80; value >>>= 7) bytes.push(0x80 | (value & 0x7f));
  return Buffer.of(...bytes, value);
}
