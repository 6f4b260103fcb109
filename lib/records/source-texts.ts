import type { SourceColumn } from '../core/contracts/source.js';
import { isEscapedString } from '../formats/jsonl/value-check.js';
import { type Batch, NULL } from '../core/batch.js';

/** The columns, by name, that have a type only because it was guessed from their text. */
export function guessedColumns(columns: readonly SourceColumn[]): Map<string, number> {
  return new Map(
    columns.flatMap(({ name, type, cells, provisional }, index) =>
      type !== 'TEXT' && (cells === 'guessed' || provisional) ? [[name, index]] : [],
    ),
  );
}

/**
 * The text that a batch had before its guessed types changed it, such as `TRUE` or `2,5`. A column of text must get that
 * text, as `copy` would store it.
 */
export class SourceTexts {
  /** `before` has the cells that the batch had before it was converted. */
  constructor(
    private readonly columns: readonly SourceColumn[],
    private readonly guessed: ReadonlyMap<string, number>,
    private readonly batch: Batch,
    private readonly before: Int32Array,
  ) {}

  get hasChanges(): boolean {
    const { before, batch } = this;
    return !bytesOf(before).equals(bytesOf(batch.cells.subarray(0, before.length)));
  }

  /** The source's text of a cell, if its value still has the canonical text `now`; otherwise `now`. */
  textOf(row: number, name: string, now: string | null): string | null {
    const { batch, before } = this;
    const index = this.guessed.get(name);
    if (index === undefined) return now;
    const at = 2 * (row * batch.width + index);
    const start = before[at]!;
    const isSame = start === batch.cells[at] && before[at + 1] === batch.cells[at + 1];
    const isJson =
      this.columns[index]!.provisional === true && start !== NULL && isEscapedString(batch.bytes, start);
    if ((isSame && !isJson) || start === NULL || batch.text(at) !== now) return now;
    const text = batch.bytes.toString('utf8', start, before[at + 1]);
    return isJson ? (JSON.parse(text) as string) : text;
  }
}

/** Cells in the order of a batch's, without its rows that have faults. */
export function withoutRows(cells: Int32Array, { faults, width }: Batch): Int32Array {
  return faults.size === 0 ? cells : cells.filter((_offset, at) => !faults.has(Math.floor(at / 2 / width)));
}

function bytesOf({ buffer, byteOffset, byteLength }: Int32Array): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}
