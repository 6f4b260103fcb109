import { BYTE_ORDER_MARK, CR, LF, QUOTE, startsWithBytes } from '../../core/ascii.js';
import { repeated, skipWords, viewOf, WORD } from '../../core/words.js';

const QUOTES = repeated(QUOTE);
const SENTINEL = Buffer.alloc(WORD, LF);

/** The start of a record. */
export interface SplitPoint {
  readonly offset: number;
  readonly line: number;
}

/**
 * Finds where a file can be split, by tracking its quotes from the start as the scanner does. From the middle of a
 * file, a record boundary cannot be distinguished from a line break in a quoted cell.
 */
export class SplitFinder {
  private readonly step: number;
  private next: number;
  private offset = 0;
  private line = 1;
  private last = LF;
  private inQuotes = false;
  private closedAt = -2;

  /** Split points are at least `step` bytes apart. */
  constructor(
    private readonly delimiter: string,
    /** The lines above the first record, whose quotes mean nothing. */
    private readonly titleLines: number,
    step: number,
  ) {
    this.next = this.step = step;
  }

  pointsIn(block: Buffer): SplitPoint[] {
    const { offset, titleLines } = this;
    const delimiter = this.delimiter.charCodeAt(0);
    const bytes = Buffer.concat([block, SENTINEL]);
    const view = viewOf(bytes);
    const size = block.length;
    const first =
      offset === 0 && startsWithBytes(bytes, 0, size, BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
    const points: SplitPoint[] = [];
    let { line, inQuotes, closedAt } = this;
    let lineStart = -1;

    for (let index = first; (index = skipWords(view, index, QUOTES)) < size; index++) {
      const byte = bytes[index]!;
      const before = index > first ? bytes[index - 1]! : this.last;
      if (byte === QUOTE) {
        if (inQuotes) closedAt = offset + index;
        const startsCell = before === delimiter || before === LF || before === CR;
        inQuotes = !inQuotes && line > titleLines && (startsCell || closedAt === offset + index - 1);
      } else if (byte === LF || byte === CR) {
        if (byte === CR || before !== CR) line++;
        const end = index + 1;
        if (byte === CR && bytes[end] === LF) continue;
        if (
          offset + end >= this.next &&
          !inQuotes &&
          line > titleLines + 1 &&
          this.maySplit(block, lineStart, end)
        ) {
          points.push({ offset: offset + end, line });
          this.next = offset + end + this.step;
        }
        lineStart = end;
      }
    }
    Object.assign(this, { line, inQuotes, closedAt, offset: offset + size, last: block.at(-1) });
    return points;
  }

  /** Do not split after an empty row or before a byte-order mark: a reader drops those at the end and start of its input. */
  private maySplit(block: Buffer, lineStart: number, end: number): boolean {
    if (
      lineStart < 0 ||
      end + BYTE_ORDER_MARK.length > block.length ||
      startsWithBytes(block, end, block.length, BYTE_ORDER_MARK)
    )
      return false;
    return block.toString('utf8', lineStart, end).replaceAll(this.delimiter, '').trim() !== '';
  }
}
