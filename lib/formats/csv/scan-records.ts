import { LF } from '../../core/ascii.js';
import { NULL } from '../../core/batch.js';
import type { Fault } from '../../core/fault.js';
import { areas, asInt32s, kernelFunction, kernelResults } from '../../core/kernel.js';
import { wrongFieldCount } from './faults.js';

const scanCsv = kernelFunction('scanCsv');

/** The kernel leaves this much between the text and the cells that it copies. */
const GAP_BYTES = 17;

export interface ScanRequest {
  readonly pieces: readonly Buffer[];
  readonly size: number;
  /** No text follows, so the last record needs no line end. */
  readonly final: boolean;
  readonly delimiter: number;
  /** The number of the first line. */
  readonly line: number;
  readonly width: number;
  readonly maxRows: number;
  /** The start offset to give an empty cell without quotes: NULL, or 0 for empty text. */
  readonly empty: number;
  readonly skipBlankLines: boolean;
}

export interface Scan {
  /** The text, and after it the cells that had doubled quotes. */
  readonly bytes: Buffer;
  readonly used: number;
  readonly rows: number;
  readonly cells: Int32Array;
  readonly lines: Float64Array;
  readonly spans: Int32Array;
  readonly faults: Map<number, Fault>;
  /** The cells with text after their closing quote. Their offsets include the opening quote. */
  readonly irregular: Int32Array;
  /** The number of fields in the last whole record. */
  readonly fields: number;
  /** Where the text that is not yet a whole record starts, and on which line. */
  readonly rest: number;
  readonly line: number;
}

/** Finds the cells of the whole records in some CSV. */
export function scanRecords(request: ScanRequest): Scan {
  const { pieces, size, width, maxRows } = request;
  const most = width * maxRows;
  const [text, offsets, starts, rowSpans, counts, marked] = areas(
    2 * size + GAP_BYTES,
    8 * most,
    8 * maxRows,
    8 * maxRows,
    4 * maxRows,
    4 * most,
  );
  pieces.reduce((at, piece) => at + piece.copy(text, at), 0);
  // This sentinel saves the tests of bounds.
  text.fill(LF, size, size + GAP_BYTES);
  scanCsv(
    text.byteOffset,
    size,
    Number(request.final),
    request.delimiter,
    width,
    maxRows,
    request.empty,
    Number(request.skipBlankLines),
    request.line,
    ...[offsets, starts, rowSpans, counts, marked].map(({ byteOffset }) => byteOffset),
  );
  const [rows, rest, lineCount, used, misfits, irregularCount] = kernelResults();

  // The spare room is for rewritten cells.
  const bytes = Buffer.allocUnsafe(used + Math.min(size >> 3, 1 << 16));
  text.copy(bytes, 0, 0, used);
  const cells = asInt32s(offsets).slice(0, 2 * width * rows);
  const fieldCounts = asInt32s(counts);
  const faults = new Map<number, Fault>();
  for (let row = 0; faults.size < misfits; row++) {
    const fields = fieldCounts[row]!;
    if (fields === width) continue;
    faults.set(row, wrongFieldCount(width, fields));
    cells.fill(NULL, 2 * (width * row + fields), 2 * width * (row + 1));
  }
  return {
    bytes,
    used,
    rows,
    cells,
    lines: new Float64Array(starts.buffer, starts.byteOffset, rows).slice(),
    spans: asInt32s(rowSpans).slice(0, 2 * rows),
    faults,
    irregular: asInt32s(marked).slice(0, irregularCount),
    fields: fieldCounts[rows - 1] ?? 0,
    rest,
    line: request.line + lineCount,
  };
}
