import {
  BACKSLASH,
  BYTE_ORDER_MARK,
  CR,
  equalsBytes,
  LF,
  POINT,
  QUOTE,
  startsWithBytes,
} from '../../core/ascii.js';
import { type Batch, NULL } from '../../core/batch.js';
import type { Spelling } from '../../core/checks/cell-check.js';
import { areas, asInt32s, kernelFunction } from '../../core/kernel.js';
import { writeAroundLongCells } from '../../core/long-cells.js';
import { type Column, isNumber } from '../../core/types.js';
import { isCanonicalSpelling } from '../spelling.js';
import type { CsvDialect } from './dialect.js';

/** The kernel quotes empty text, text with a delimiter, quote or line break, and a cell whose end has this bit. */
const MARKED_FOR_QUOTES = 1 << 31;

const writeRecords = kernelFunction('writeRecords');

/** Writes the rows of a batch as UTF-8, or marks those that the dialect cannot hold. `quotedRows` have every cell in quotes. */
export type WriteRecords = (batch: Batch, quotedRows?: ReadonlySet<number>) => Buffer;

type NeedsQuotes = (bytes: Buffer, start: number, end: number) => boolean;

export function plainWriter(
  dialect: CsvDialect,
  columns: readonly Column[],
  spelling: Spelling,
  isAmbiguous: ((text: string) => boolean) | undefined,
): WriteRecords {
  const nullWord = Buffer.from(dialect.nullWord);
  const lineEnd = Buffer.from(dialect.lineEnd);
  // With a usual delimiter and no NULL word, a canonical number, date or boolean never needs quotes.
  const isUsual = ',;|\t'.includes(dialect.delimiter) && nullWord.length === 0;
  const isCanonical = isCanonicalSpelling(spelling);

  const reasons = columns.map(({ type, csv }, column): NeedsQuotes[] => {
    if (csv?.alwaysQuoted) return [() => true];
    const isSafe = isCanonical ? type !== 'TEXT' && type !== 'JSON' : isNumber(type) && !spelling.decimal;
    if (isUsual && isSafe) return [];
    const tests: NeedsQuotes[] = [];
    if (isAmbiguous) tests.push((bytes, start, end) => isAmbiguous(bytes.toString('utf8', start, end)));
    if (nullWord.length > 0) tests.push((bytes, start, end) => equalsBytes(bytes, start, end, nullWord));
    if (column === 0 && dialect.guardsLineStart) tests.push(isAmbiguousAtLineStart);
    return tests;
  });

  const delimiter = dialect.delimiter.charCodeAt(0);

  /** `given` is the batch, or the batch without its long cells. */
  function write(batch: Batch, given: Batch, quotedRows: ReadonlySet<number> | undefined): Buffer {
    const { rows, width, used } = given;
    const most = 2 * used + rows * (width * (3 + nullWord.length) + lineEnd.length);
    const [text, cells, nulls, out] = areas(used, 8 * rows * width, nullWord.length, most);
    given.bytes.copy(text);
    nullWord.copy(nulls);
    const offsets = asInt32s(cells);
    offsets.set(given.cells.subarray(0, offsets.length));
    reasons.forEach((tests, column) => tests.forEach((test) => markForQuotes(batch, column, test, offsets)));
    for (const row of quotedRows ?? []) {
      for (let at = 2 * row * width; at < 2 * (row + 1) * width; at += 2)
        if (offsets[at] !== NULL) offsets[at + 1]! |= MARKED_FOR_QUOTES;
    }
    const end = writeRecords(
      text.byteOffset,
      cells.byteOffset,
      rows,
      width,
      delimiter,
      nulls.byteOffset,
      nulls.length,
      lineEnd.readUIntLE(0, lineEnd.length),
      lineEnd.length,
      out.byteOffset,
    );
    return Buffer.from(new Uint8Array(out.buffer, out.byteOffset, end - out.byteOffset));
  }

  return (batch, quotedRows) =>
    writeAroundLongCells(batch, [QUOTE, delimiter, LF, CR], (given) => write(batch, given, quotedRows));
}

function markForQuotes(batch: Batch, column: number, needsQuotes: NeedsQuotes, offsets: Int32Array): void {
  const { bytes, cells, width } = batch;
  for (let at = 2 * column; at < offsets.length; at += 2 * width) {
    if (cells[at] !== NULL && needsQuotes(bytes, cells[at]!, cells[at + 1]!))
      offsets[at + 1]! |= MARKED_FOR_QUOTES;
  }
}

/** A byte-order mark would be dropped from a file's start, and psql takes a line of `\.` for its end. */
function isAmbiguousAtLineStart(bytes: Buffer, start: number, end: number): boolean {
  return (
    (end - start === 2 && bytes[start] === BACKSLASH && bytes[start + 1] === POINT) ||
    startsWithBytes(bytes, start, end, BYTE_ORDER_MARK)
  );
}
