import { type Batch, NULL } from '../../core/batch.js';
import { viewOf, WORD } from '../../core/words.js';

// A hash is two 32-bit lanes that are mixed into each other. Hashes are summed exactly, so the order of rows does not
// matter but duplicates do. The hash detects accidents; it is not cryptographic.

/** The sums for each column: both lanes of its cells, the hash of the row without it, and its hash with the first column. */
const SUMS = { low: 0, high: 1, without: 2, withFirst: 3 } as const;
const SUMS_PER_COLUMN = 4;

/** A double adds this many lanes exactly. */
const EXACT_ROWS = 2 ** 21;

/** A bijection in which each bit depends on all the others. */
function avalanche(lane: number): number {
  let mixed = Math.imul(lane ^ (lane >>> 16), 0x7feb_352d);
  mixed = Math.imul(mixed ^ (mixed >>> 15), 0x846c_a68b);
  return mixed ^ (mixed >>> 16);
}

/** Sums of the hashes of one side's cells and rows. */
export class Checksums {
  rows = 0;
  /** The sums of the latest rows. The last two are the lanes of whole rows. */
  private readonly recent: Float64Array;
  private recentRows = 0;
  private earlier: bigint[] = [];
  private readonly cellHashes: Int32Array;

  constructor(private readonly width: number) {
    this.recent = new Float64Array(SUMS_PER_COLUMN * width + 2);
    this.cellHashes = new Int32Array(width);
  }

  add(batch: Batch, from = 0, to = batch.rows): void {
    const view = viewOf(batch.bytes);
    for (let row = from; row < to; row++) {
      this.addRow(view, batch.cells, 2 * row * this.width);
      if (++this.recentRows === EXACT_ROWS) this.carry();
    }
    this.rows += to - from;
  }

  hasSameRows(other: Checksums): boolean {
    const at = SUMS_PER_COLUMN * this.width;
    return this.rows === other.rows && this.agrees(other, at) && this.agrees(other, at + 1);
  }

  /** Returns the columns whose values differ between the sides, ignoring which row each is in. */
  columnsWithOtherValues(other: Checksums): number[] {
    return this.columnsWhere(
      (at) => !this.agrees(other, at + SUMS.low) || !this.agrees(other, at + SUMS.high),
    );
  }

  /** Returns each column that alone explains the difference: without it, the rows are the same. */
  columnsExplainingDifference(other: Checksums): number[] {
    return this.columnsWhere((at) => this.agrees(other, at + SUMS.without));
  }

  /** Returns the columns whose values are paired with different values of the first column. */
  columnsPairedDifferently(other: Checksums): number[] {
    return this.columnsWhere((at) => !this.agrees(other, at + SUMS.withFirst));
  }

  private addRow(view: DataView, cells: Int32Array, first: number): void {
    const { width, recent, cellHashes } = this;
    let rowLow = 0;
    let rowHigh = 0;
    for (let column = 0, cell = first; column < width; column++, cell += 2) {
      let at = cells[cell]!;
      const end = at === NULL ? NULL : cells[cell + 1]!;
      let low = Math.imul(column + 1, 0x9e37_79b1);
      let high = Math.imul(at === NULL ? NULL : end - at + 1, 0x85eb_ca77);
      for (; at < end; at += WORD) {
        let word = 0;
        if (at + WORD <= end) word = view.getInt32(at, true);
        else for (let index = at; index < end; index++) word = (word << 8) | view.getUint8(index);
        low = Math.imul(low ^ word, 0xcc9e_2d51);
        low ^= low >>> 15;
        high = Math.imul(high ^ low, 0x1b87_3593);
        high ^= high >>> 13;
        low = (low + high) | 0;
      }
      low = avalanche(low ^ high);
      high = avalanche((high + low) | 0);
      recent[SUMS_PER_COLUMN * column + SUMS.low]! += low;
      recent[SUMS_PER_COLUMN * column + SUMS.high]! += high;
      cellHashes[column] = low;
      rowLow = (rowLow + low) | 0;
      rowHigh = (rowHigh + high) | 0;
    }
    for (let column = 0, at = 0; column < width; column++, at += SUMS_PER_COLUMN) {
      recent[at + SUMS.without]! += avalanche((rowLow - cellHashes[column]!) | 0);
      recent[at + SUMS.withFirst]! += avalanche((cellHashes[0]! + cellHashes[column]!) | 0);
    }
    // Mix again, because with a plain sum of cell hashes, cells could swap between rows unnoticed.
    rowLow = avalanche(rowLow ^ avalanche(rowHigh));
    recent[SUMS_PER_COLUMN * width]! += rowLow;
    recent[SUMS_PER_COLUMN * width + 1]! += avalanche((rowHigh + rowLow) | 0);
  }

  private carry(): void {
    this.earlier = Array.from(this.recent, (_sum, at) => this.total(at));
    this.recent.fill(0);
    this.recentRows = 0;
  }

  private total(at: number): bigint {
    return (this.earlier[at] ?? 0n) + BigInt(this.recent[at]!);
  }

  private agrees(other: Checksums, at: number): boolean {
    return this.total(at) === other.total(at);
  }

  private columnsWhere(test: (at: number) => boolean): number[] {
    return [...this.cellHashes.keys()].filter((column) => test(SUMS_PER_COLUMN * column));
  }
}
