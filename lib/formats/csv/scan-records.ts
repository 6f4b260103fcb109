import { byteSet, CR, LF, QUOTE } from '../../core/ascii.js';
import { NULL } from '../../core/batch.js';
import type { Fault } from '../../core/fault.js';
import { repeated, skipWords, viewOf } from '../../core/words.js';
import { wrongFieldCount } from './faults.js';

const ENDS_QUOTED_RUN = byteSet(QUOTE, LF, CR);
const QUOTES = repeated(QUOTE);

export interface ScanRequest {
  /** The text, followed by a word that starts with LF. This sentinel saves the bounds tests. */
  readonly bytes: Buffer;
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
  readonly rows: number;
  readonly cells: Int32Array;
  readonly lines: Float64Array;
  readonly spans: Int32Array;
  readonly faults: Map<number, Fault>;
  /** The cells that need unescaping. Their offsets include the opening quote. */
  readonly escaped: number[];
  /** The number of fields in the last whole record. */
  readonly fields: number;
  /** Where the text that is not yet a whole record starts, and on which line. */
  readonly rest: number;
  readonly line: number;
}

/** Finds the cells of the whole records in a piece of CSV. It copies nothing. */
export function scanRecords(request: ScanRequest): Scan {
  const { bytes, size, final, delimiter, width, maxRows, empty, skipBlankLines } = request;
  const endsCell = byteSet(delimiter, LF, CR);
  const view = viewOf(bytes);
  const delimiters = repeated(delimiter);
  const cells = new Int32Array(2 * width * maxRows);
  const lines = new Float64Array(maxRows);
  const spans = new Int32Array(2 * maxRows);
  const faults = new Map<number, Fault>();
  const escaped: number[] = [];
  let { line } = request;
  let rows = 0;
  let rest = 0;
  let lastFields = 0;

  records: while (rest < size && rows < maxRows) {
    let index = rest;
    let at = 2 * width * rows;
    let fields = 0;
    let breaks = 1;
    for (;;) {
      let start = index;
      let end;
      if (bytes[index] === QUOTE) {
        let plain = true;
        for (index++; ; index++) {
          while (ENDS_QUOTED_RUN[bytes[(index = skipWords(view, index, QUOTES))]!] === 0) index++;
          if (index >= size) break records;
          if (bytes[index] !== QUOTE) {
            if (bytes[index] === LF || bytes[index + 1] !== LF) breaks++;
          } else if (bytes[++index] === QUOTE) plain = false;
          else break;
        }
        const closed = index;
        while (endsCell[bytes[index]!] === 0) index++;
        end = index;
        if (plain && index === closed) {
          start++;
          end--;
        } else if (fields < width) escaped.push(at);
      } else {
        while (endsCell[bytes[(index = skipWords(view, index, delimiters))]!] === 0) index++;
        end = index;
        if (start === end) start = end = empty;
      }
      if (fields++ < width) {
        cells[at++] = start;
        cells[at++] = end;
      }
      if (bytes[index] !== delimiter) break;
      index++;
    }

    // A CR at the very end may be half of a CRLF.
    if (!final && index + (bytes[index] === CR ? 1 : 0) >= size) break;
    if (index > rest || !skipBlankLines) {
      if (fields !== width) {
        faults.set(rows, wrongFieldCount(width, fields));
        cells.fill(NULL, at, 2 * width * (rows + 1));
      }
      lastFields = fields;
      lines[rows] = line;
      spans[2 * rows] = rest;
      spans[2 * rows++ + 1] = index;
    }
    line += breaks;
    rest = Math.min(index + (bytes[index] === CR && bytes[index + 1] === LF ? 2 : 1), size);
  }

  while (escaped.at(-1)! >= 2 * width * rows) escaped.pop();
  return { rows, cells, lines, spans, faults, escaped, fields: lastFields, rest, line };
}
