import { countCharacters, MINUS, skipDigits } from './ascii.js';

/** The most digits that Parquet and every database can hold. */
const MAX_DIGITS = 38;
const MAX_SCALE = 30;
/** The scale of a guessed time. Every database keeps microseconds. */
export const TIME_SCALE = 6;

/** The most digits seen on either side of the point in a column of decimals. */
export interface DecimalSize {
  seenWhole: number;
  seenScale: number;
}

/**
 * Text lengths are measured only in a source with more columns than this, where a database may need short columns to
 * fit a row.
 */
export const WIDE_COLUMNS = 150;

/** The longest text seen in a column, and whether all of it was ASCII. */
export interface TextSize {
  seenLength: number;
  seenAscii: boolean;
}

/** Widens `size` to fit a number of plain digits, with an optional sign and point. */
export function widenSize(size: DecimalSize, bytes: Buffer, start: number, end: number): void {
  const first = bytes[start] === MINUS ? start + 1 : start;
  const point = skipDigits(bytes, first, end);
  size.seenWhole = Math.max(size.seenWhole, point - first);
  size.seenScale = Math.max(size.seenScale, end - 1 - point);
}

/** A column is guessed to be a DECIMAL only if this is true, so that no target refuses the guess. */
export function fitsEveryTarget({ seenWhole, seenScale }: DecimalSize): boolean {
  return seenScale <= MAX_SCALE && seenWhole + seenScale <= MAX_DIGITS;
}

/** Widens `size` to fit a cell of UTF-8. */
export function widenText(size: TextSize, bytes: Buffer, start: number, end: number): void {
  const characters = countCharacters(bytes, start, end);
  size.seenLength = Math.max(size.seenLength, characters);
  size.seenAscii &&= characters === end - start;
}
