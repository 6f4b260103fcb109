import { Batch, BATCH_BYTES } from '../../../lib/core/batch.js';
import type { Origin } from '../../../lib/core/fault.js';
import { StoredForm, StoredKind } from '../../../lib/core/kernel-codes.js';
import { areas, asInt32s, kernelFunction, kernelResult } from '../../../lib/core/kernel.js';
import { paddedText } from './decimals.js';
import { type RowCursor, type Stored, TEXT_MARK } from './row-cursor.js';

const writeStoredValues = kernelFunction('writeStoredValues');

/** A batch ends with the row that reaches this many cells. */
const BATCH_CELLS = 8 * 1024;

/** SQLite's limit on columns. */
const MOST_COLUMNS = 2000;

/** More than the text of any number. */
const NUMBER_BYTES = 32;

/** A batch is read in one synchronous call, so all readers share these. */
const kinds = new Int32Array(BATCH_CELLS + MOST_COLUMNS);
const reals = new Float64Array(kinds.length);
const integers = new BigInt64Array(reals.buffer);

const MARK = TEXT_MARK.charCodeAt(0);

/** A value that is left to the caller. Its cell is NULL. */
export interface OddValue {
  /** The position of its cell. */
  readonly at: number;
  readonly value: string | Buffer;
}

/** Turns SQLite's values into batches, except blobs, very long text and text in a column of blobs. */
export class StoredValues {
  /** The rows of all earlier batches. */
  rowsRead = 0;
  private readonly forms: Int32Array;
  private readonly isBinary: Uint8Array;
  private readonly padding: number;
  private batchesRead = 0;
  private texts = '';
  private odd: OddValue[] = [];
  private cells = 0;
  private size = 0;

  /** A number is padded to its column's `minScale`. */
  constructor(
    private readonly cursor: RowCursor,
    private readonly origin: Origin,
    columns: readonly { isBinary: boolean; minScale?: number | undefined }[],
  ) {
    this.forms = Int32Array.from(columns, ({ minScale = 0 }, at) =>
      cursor.isHex[at] ? StoredForm.Hex : Math.max(minScale, 0),
    );
    this.isBinary = Uint8Array.from(columns, ({ isBinary }) => Number(isBinary));
    this.padding = this.forms.reduce((sum, form) => sum + Math.max(form, 0), 0);
  }

  read(): { batch: Batch; odd: OddValue[]; hasReplacement: boolean; hasMore: boolean } {
    const hasMore = this.cursor.read(this.take, this.batchesRead);
    const read = {
      batch: this.batch(),
      odd: this.odd,
      hasReplacement: this.texts.includes('\ufffd'),
      hasMore,
    };
    this.texts = '';
    this.odd = [];
    this.cells = this.size = 0;
    return read;
  }

  private readonly take = (...values: Stored[]): number => {
    let { texts, cells, size } = this;
    for (let column = 0; column < values.length; column++, cells++) {
      const value = values[column] as Stored;
      if (typeof value === 'bigint') {
        kinds[cells] = StoredKind.Integer;
        integers[cells] = value;
      } else if (typeof value === 'number') {
        kinds[cells] = StoredKind.Real;
        reals[cells] = value;
      } else if (value === null) {
        kinds[cells] = StoredKind.Null;
      } else {
        size += value.length;
        if (typeof value === 'string' && this.isOrdinary(value, column)) {
          kinds[cells] = value.length;
          texts += value;
        } else {
          kinds[cells] = StoredKind.Null;
          const isMarked = typeof value === 'string' && this.forms[column] === StoredForm.Hex;
          this.odd.push({ at: 2 * cells, value: isMarked ? value.slice(1) : value });
        }
      }
    }
    this.texts = texts;
    this.cells = cells;
    this.size = size + this.padding;
    return cells >= BATCH_CELLS || size >= BATCH_BYTES ? ++this.batchesRead : this.batchesRead;
  };

  private isOrdinary(text: string, column: number): boolean {
    if (this.isBinary[column] === 0) return text.length < BATCH_BYTES;
    return this.forms[column] === StoredForm.Hex && text.charCodeAt(0) !== MARK;
  }

  private batch(): Batch {
    const { origin, forms, texts, cells: count } = this;
    const width = forms.length;
    const rows = count / width;
    // Digits of blobs are copied once more.
    const room = 3 * texts.length + NUMBER_BYTES * count + this.padding * rows;
    const [kindArea, numbers, formArea, offsets, text] = areas(
      4 * count,
      8 * count,
      4 * width,
      8 * count,
      room,
    );
    asInt32s(kindArea).set(kinds.subarray(0, count));
    numbers.set(new Uint8Array(reals.buffer, 0, numbers.length));
    asInt32s(formArea).set(forms);
    const textBytes = text.write(texts);
    const end = writeStoredValues(
      kindArea.byteOffset,
      numbers.byteOffset,
      rows,
      width,
      formArea.byteOffset,
      text.byteOffset,
      textBytes,
      Number(textBytes === texts.length),
      offsets.byteOffset,
    );
    const hasUnpadded = kernelResult(0) > 0;
    const used = end - text.byteOffset;
    // The spare room is for rewritten cells.
    const bytes = Buffer.allocUnsafe(used + (used >> 3));
    text.copy(bytes, 0, 0, used);
    const lines = new Float64Array(rows);
    for (let row = 0; row < rows; row++) lines[row] = ++this.rowsRead;
    const batch = new Batch({ origin, width, rows, bytes, used, cells: asInt32s(offsets).slice(), lines });
    if (!hasUnpadded) return batch;
    for (let cell = 0; cell < count; cell++) {
      const places = forms[cell % width]!;
      if (kinds[cell] === StoredKind.Real && places > 0)
        batch.rewrite(2 * cell, paddedText(reals[cell]!, places));
    }
    return batch;
  }
}
