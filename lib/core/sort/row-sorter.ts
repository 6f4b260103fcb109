import { Batch, cellBytes, NULL } from '../batch.js';
import { MixedOrigin } from '../mixed-origin.js';
import type { Column } from '../types.js';
import { copyWords, viewOf } from '../words.js';
import { HEADER_BYTES, int32At, payloadAt, sizeAt } from './entry.js';
import { ExternalSort } from './external-sort.js';
import type { OrderedColumn } from './order.js';
import { SortKey } from './sort-key.js';

const GROUP_BYTES = 4;
const LINE_BYTES = 8;
const LENGTH_BYTES = 4;

export interface Group {
  readonly group: number;
  /** The caller must read these to the end before asking for the next group. */
  readonly batches: AsyncIterable<Batch>;
}

/** Sorts canonical rows by a group number and then by columns. Rows that tie keep their order. */
export class RowSorter {
  private readonly width: number;
  private readonly key: SortKey;
  private readonly sort: ExternalSort;
  private readonly origin = new MixedOrigin();

  constructor(columns: readonly Column[], order: readonly OrderedColumn[], sort = new ExternalSort()) {
    this.width = columns.length;
    this.key = new SortKey(columns, order);
    this.sort = sort;
  }

  /** Without `groups`, every row is in group 0. */
  async add(batch: Batch, groups?: readonly number[]): Promise<void> {
    for (let row = 0; (row = this.addFrom(batch, row, groups)) < batch.rows;)
      await this.sort.makeRoom(this.maxBytes(batch, row));
  }

  /** The groups that have rows, in order; with `atLeastOne`, an empty group 0 if none has. */
  async *groups(signal: AbortSignal, atLeastOne = false): AsyncGenerator<Group> {
    const pieces = this.pieces(signal);
    let next = await pieces.next();

    async function* batchesOf(group: number): AsyncGenerator<Batch> {
      for (; !next.done && next.value.group === group; next = await pieces.next()) yield next.value.batch;
    }

    if (next.done && atLeastOne) yield { group: 0, batches: batchesOf(0) };
    while (!next.done) yield { group: next.value.group, batches: batchesOf(next.value.group) };
  }

  close(): Promise<void> {
    return this.sort.close();
  }

  private maxBytes(batch: Batch, row: number): number {
    const payload = LINE_BYTES + LENGTH_BYTES * this.width + cellBytes(batch, row);
    return GROUP_BYTES + this.key.maxBytes(batch, row) + payload;
  }

  /** Returns the first row for which there is no room. */
  private addFrom(batch: Batch, first: number, groups: readonly number[] | undefined): number {
    const { sort, key, width } = this;
    const { cells, lines } = batch;
    const from = viewOf(batch.bytes);
    const to = viewOf(sort.bytes);
    let row = first;
    for (; row < batch.rows && sort.hasRoom(this.maxBytes(batch, row)); row++) {
      to.setUint32(sort.keyStart, groups?.[row] ?? 0);
      const keyEnd = key.write(batch, row, sort.bytes, sort.keyStart + GROUP_BYTES);
      to.setFloat64(keyEnd, this.origin.lineOf(batch.origin, lines[row]!));
      let at = keyEnd + LINE_BYTES;
      for (let cell = 2 * row * width, end = cell + 2 * width; cell < end; cell += 2) {
        const length = cells[cell] === NULL ? NULL : cells[cell + 1]! - cells[cell]!;
        to.setInt32(at, length, true);
        at += LENGTH_BYTES;
        if (length <= 0) continue;
        copyWords(from, cells[cell]!, cells[cell + 1]!, to, at);
        at += length;
      }
      sort.endEntry(keyEnd, at);
    }
    return row;
  }

  private async *pieces(signal: AbortSignal): AsyncGenerator<{ group: number; batch: Batch }, void> {
    for await (const chunk of this.sort.sorted(signal)) {
      for (let start = 0, end = 0; start < chunk.length; start = end) {
        const group = chunk.readUInt32BE(start + HEADER_BYTES);
        let rows = 0;
        for (; end < chunk.length && chunk.readUInt32BE(end + HEADER_BYTES) === group; rows++)
          end += sizeAt(chunk, end);
        yield { group, batch: this.batchOf(chunk.subarray(start, end), rows) };
      }
    }
  }

  /** Makes a batch that points into the entries, without copying cells. */
  private batchOf(bytes: Buffer, rows: number): Batch {
    const { width } = this;
    const cells = new Int32Array(2 * rows * width);
    const lines = new Float64Array(rows);
    for (let row = 0, cell = 0, at = 0; row < rows; row++) {
      at = payloadAt(bytes, at);
      lines[row] = bytes.readDoubleBE(at);
      at += LINE_BYTES;
      for (let column = 0; column < width; column++) {
        const length = int32At(bytes, at);
        at += LENGTH_BYTES;
        cells[cell++] = length === NULL ? NULL : at;
        cells[cell++] = at += Math.max(length, 0);
      }
    }
    return new Batch({ origin: this.origin, width, rows, bytes, used: bytes.length, cells, lines });
  }
}
