import { isUtf8 } from 'node:buffer';
import { type Batch, NULL } from '../../../core/batch.js';
import { quoted } from '../../../core/errors.js';
import type { Bytes } from '../bytes.js';
import { type ChunkReader, NO_VALUE, type Page } from './chunk-reader.js';
import type { Field } from './field.js';
import { withPosition } from './errors.js';
import { OUT_OF_RANGE, utf8, writeAscii } from './texts.js';
import type { RangeIndex } from './writer-hints.js';

export type Cursor = Pick<ColumnCursor, 'left' | 'nextPage' | 'mostBytes' | 'writeCells'>;

const MOST_BYTES = String(Number.MIN_SAFE_INTEGER).length;

/** Turns the rows of one column's pages into cells. */
export class ColumnCursor {
  /** The rows left in the current page. */
  left = 0;
  private page!: Page;

  constructor(
    private readonly reader: ChunkReader,
    private readonly field: Field,
  ) {}

  /** `row` is the number in the file of the page's first row. */
  async nextPage(source: string, row: number): Promise<void> {
    this.page = await this.reader.next().catch((error: unknown) => {
      throw withPosition(error, source, `column ${quoted(this.field.column.name)}, from row ${row}`);
    });
    this.left = this.page.valueIndexes.length;
  }

  /** The most bytes that the next rows take as text. */
  mostBytes(rows: number): number {
    const { most, perByte } = this.field.text;
    if (perByte === 0) return rows * most;
    const { valueIndexes, values } = this.page;
    let bytes = 0;
    for (let row = valueIndexes.length - this.left, last = row + rows; row < last; row++) {
      const valueIndex = valueIndexes[row]!;
      if (valueIndex !== NO_VALUE)
        bytes += most + perByte * (values.end(valueIndex) - values.start(valueIndex));
    }
    return bytes;
  }

  /** Fills a column of the batch, whose bytes are `text` and have the room. */
  writeCells(batch: Batch, text: Bytes, column: number): void {
    const { cells, rows, width } = batch;
    const { valueIndexes, values } = this.page;
    const { write } = this.field.text;
    const first = valueIndexes.length - this.left;
    let { used } = batch;
    for (let row = 0, at = 2 * column; row < rows; row++, at += 2 * width) {
      const valueIndex = valueIndexes[first + row]!;
      cells[at] = NULL;
      if (valueIndex === NO_VALUE) continue;
      const end = write(values, values.start(valueIndex), values.end(valueIndex), text, used);
      if (end === OUT_OF_RANGE) {
        this.refuse(batch, row, `the value is out of the range of a ${this.field.column.type}`);
      } else {
        cells[at] = used;
        cells[at + 1] = used = end;
      }
    }
    if (this.field.text === utf8)
      this.checkUtf8(batch, column, isUtf8(text.bytes.subarray(batch.used, used)));
    batch.used = used;
    this.left -= rows;
  }

  /** Marks cells that are not UTF-8. If they are valid as a whole, only a character split between two cells can be bad. */
  private checkUtf8(batch: Batch, column: number, validTogether: boolean): void {
    const { bytes, cells, rows, width } = batch;
    let valid = validTogether;
    for (let row = 0, at = 2 * column; valid && row < rows; row++, at += 2 * width) {
      const start = cells[at]!;
      valid = start === NULL || start === cells[at + 1] || (bytes[start]! & 0xc0) !== 0x80;
    }
    if (valid) return;
    for (let row = 0, at = 2 * column; row < rows; row++, at += 2 * width) {
      if (cells[at] === NULL || isUtf8(bytes.subarray(cells[at], cells[at + 1]))) continue;
      this.refuse(batch, row, 'the text is not valid UTF-8');
    }
  }

  private refuse(batch: Batch, row: number, reason: string): void {
    batch.refuse(row, { code: 'BAD_VALUE', column: this.field.column.name, reason });
  }
}

/** Makes the cells of a column that is not stored, from the numbers of the rows. */
export function rangeCursor({ start, step }: RangeIndex): Cursor {
  return {
    left: Infinity,
    nextPage: async () => {},
    mostBytes: (rows) => rows * MOST_BYTES,
    writeCells(batch: Batch, text: Bytes, column: number): void {
      const { cells, lines, rows, width } = batch;
      for (let row = 0, at = 2 * column; row < rows; row++, at += 2 * width) {
        cells[at] = batch.used;
        cells[at + 1] = batch.used = writeAscii(text, batch.used, String(start + (lines[row]! - 1) * step));
      }
    },
  };
}
