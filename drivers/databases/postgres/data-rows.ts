import type { Duplex } from 'node:stream';
import type { Batch } from '../../../lib/core/batch.js';
import { BatchBuilder } from '../../../lib/core/batch-builder.js';
import type { Origin } from '../../../lib/core/fault.js';
import { viewOf } from '../../../lib/core/words.js';

const DATA_ROW = 0x44;
const HEADER_BYTES = 5;
const NO_VALUE = -1;
const ROW_OF_NO_CELLS = Buffer.of(DATA_ROW, 0, 0, 0, 6, 0, 0);

/**
 * Reads a cursor's rows straight from the socket of an idle connection, until `end`. pg would make a string of each
 * cell, which nearly doubles the CPU time of a copy. It is given the same number of empty rows instead, so that the
 * cursor still counts and fetches. This relies on pg's internals: its parser is the socket's only `data` listener.
 */
export class DataRows {
  readonly batches: Batch[] = [];
  private readonly builder: BatchBuilder;
  private readonly parse: (messages: Buffer) => void;
  private pending: Buffer[] = [];
  private missing = 0;
  private count = 0;

  constructor(
    private readonly socket: Duplex,
    private readonly width: number,
    origin: Origin,
  ) {
    this.builder = new BatchBuilder(origin, width);
    this.parse = socket.listeners('data')[0] as (messages: Buffer) => void;
    socket.on('data', this.take).off('data', this.parse);
  }

  /** Gives the socket back to pg, with the start of any message that is not whole yet. */
  end(): void {
    this.socket.on('data', this.parse).off('data', this.take);
    this.parse(Buffer.concat(this.pending));
    if (this.builder.rows > 0) this.batches.push(this.builder.take());
  }

  private readonly take = (chunk: Buffer): void => {
    this.pending.push(chunk);
    if ((this.missing -= chunk.length) > 0) return;
    const bytes = Buffer.concat(this.pending);
    const view = viewOf(bytes);
    let at = 0;
    let passed = this.count;
    const passRows = (): void => {
      this.parse(Buffer.alloc((this.count - passed) * ROW_OF_NO_CELLS.length, ROW_OF_NO_CELLS));
      passed = this.count;
    };
    while (at + HEADER_BYTES <= bytes.length) {
      const end = at + 1 + view.getUint32(at + 1);
      if ((this.missing = end - bytes.length) > 0) break;
      if (bytes[at] === DATA_ROW) this.add(view, at + ROW_OF_NO_CELLS.length);
      else {
        passRows();
        this.parse(bytes.subarray(at, end));
      }
      at = end;
    }
    this.pending = [bytes.subarray(at)];
    passRows();
  };

  private add(view: DataView, start: number): void {
    const { builder } = this;
    for (let column = 0, at = start; column < this.width; column++) {
      const length = view.getInt32(at);
      at += 4;
      if (length === NO_VALUE) builder.add(null);
      else builder.addBytes(view, at, (at += length));
    }
    builder.endRow(++this.count);
    if (builder.full) this.batches.push(builder.take());
  }
}
