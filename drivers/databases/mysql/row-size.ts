import type { NewColumn } from '../../../lib/core/contracts/table.js';
import { columnOf, scaleComment } from './types.js';

// InnoDB creates a table only if its longest possible row fits half of a page, where a column that may be long
// counts as a pointer. MySQL so allows 197 such columns. In a wider table, guessed columns are declared short.

/** The limit for the usual page of 16 KiB, less a row's header and hidden columns. */
const PAGE_BYTES = 8126 - 30;

const FIXED_BYTES: Record<string, number> = {
  tinyint: 1,
  smallint: 2,
  mediumint: 3,
  date: 3,
  int: 4,
  float: 4,
};
const OTHER_FIXED_BYTES = 8;

/** How many times the longest value seen a shortened column holds, from the most that is tried to the least. */
const MARGINS = [4, 2, 1];

/** The declarations, of which as few as possible are shortened, and those as little as possible. */
export function fitRowSize(
  columns: readonly NewColumn[],
  declarations: string[],
  isMariaDb: boolean,
): string[] {
  if (columns.every(({ seenLength }) => seenLength === undefined)) return declarations;
  const bytesOf = (declaration: string): number => pageBytesOf(declaration, isMariaDb);
  const sizes = declarations.map(bytesOf);
  const excess = sizes.reduce((sum, size) => sum + size, Math.ceil(columns.length / 8)) - PAGE_BYTES;
  if (excess <= 0) return declarations;
  for (const margin of MARGINS) {
    const choices = columns
      .flatMap((column, at) => {
        const short = shortDeclaration(column, margin);
        return short && bytesOf(short) < sizes[at]!
          ? [{ at, short, saved: sizes[at]! - bytesOf(short) }]
          : [];
      })
      .toSorted((a, b) => b.saved - a.saved);
    const fitted = [...declarations];
    let left = excess;
    for (const { at, short, saved } of choices) {
      fitted[at] = short;
      if ((left -= saved) <= 0) return fitted;
    }
  }
  return declarations;
}

function shortDeclaration(
  { type, seenLength, seenAscii, seenScale = 0, override, inKey }: NewColumn,
  margin: number,
): string | undefined {
  if (seenLength === undefined || override !== undefined || inKey) return undefined;
  const length = Math.max(seenLength, 2) * margin;
  if (type === 'DECIMAL') {
    const places = Math.min(seenScale + margin - 1, 30);
    return `decimal(${Math.min(length + places, 65)},${places})${scaleComment(seenScale)}`;
  }
  return `varchar(${length}) CHARACTER SET ${seenAscii ? 'ascii' : 'utf8mb4'}`;
}

/** What a column counts for when the table is created. */
function pageBytesOf(declaration: string, isMariaDb: boolean): number {
  const { type, storage, length, precision = 0, scale = 0 } = columnOf('', declaration, isMariaDb);
  if (storage === 'decimal') return digitBytes(precision - scale) + digitBytes(scale);
  if (!['TEXT', 'BINARY', 'JSON', 'UUID'].includes(type)) return FIXED_BYTES[storage] ?? OTHER_FIXED_BYTES;
  const bytes = (length ?? Infinity) * (type === 'BINARY' || declaration.includes(' ascii') ? 1 : 4);
  return 1 + (isMariaDb ? (bytes > 255 ? 20 : bytes) : Math.min(bytes, 40));
}

/** Nine digits take four bytes. */
function digitBytes(digits: number): number {
  return 4 * Math.floor(digits / 9) + Math.ceil((digits % 9) / 2);
}
