import { countCharacters, MINUS, skipDigits } from './ascii.js';

/** What Parquet and every database can hold. */
const MAX_DIGITS = 38;
const MAX_SCALE = 30;
/** The scale of a guessed time. Every database keeps microseconds. */
export const TIME_SCALE = 6;

/** The most digits seen on either side of the point in a column of decimals. */
export interface DecimalSize {
  seenWhole: number;
  seenScale: number;
}

/** Text is measured only in a source with more columns than this, which a database may have to give short ones. */
export const WIDE_COLUMNS = 150;

/** What the cells of a column have needed so far. */
export interface TextSize {
  seenLength: number;
  seenAscii: boolean;
}

/** Takes plain digits with perhaps a sign and a point. */
export function widenSize(size: DecimalSize, bytes: Buffer, start: number, end: number): void {
  const first = bytes[start] === MINUS ? start + 1 : start;
  const point = skipDigits(bytes, first, end);
  size.seenWhole = Math.max(size.seenWhole, point - first);
  size.seenScale = Math.max(size.seenScale, end - 1 - point);
}

/** Only such a column is guessed to be a DECIMAL, so that no target refuses the guess. */
export function fitsEveryTarget({ seenWhole, seenScale }: DecimalSize): boolean {
  return seenScale <= MAX_SCALE && seenWhole + seenScale <= MAX_DIGITS;
}

/** Takes a cell in UTF-8. */
export function widenText(size: TextSize, bytes: Buffer, start: number, end: number): void {
  const characters = countCharacters(bytes, start, end);
  size.seenLength = Math.max(size.seenLength, characters);
  size.seenAscii &&= characters === end - start;
}
