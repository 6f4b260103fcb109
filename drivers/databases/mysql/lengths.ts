import type { NewColumn } from '../../../lib/core/contracts/table.js';

const BYTES_PER_CHARACTER = 4;

/** The limits of a row, of the part of it that stays in InnoDB's page, and of a key, less some for bookkeeping. */
const ROW_BYTES = 64_000;
const PAGE_BYTES = 7800;
const KEY_BYTES = 3072;

/** A column that may be longer can leave the page. */
const MOST_PAGE_BYTES = 255;

/** The most that a column takes whose size is fixed, or whose values lie elsewhere. */
const USUAL_BYTES = 42;

/** The length to declare for each TEXT and BINARY column, or nothing where only a LONGTEXT or LONGBLOB fits. */
export function lengthsOf(columns: readonly NewColumn[]): (number | undefined)[] {
  const keyBytes = allocateKeyBytes(columns.filter(({ inKey }) => inKey));
  let rowRoom = ROW_BYTES - KEY_BYTES - USUAL_BYTES * columns.length;
  let pageRoom =
    PAGE_BYTES -
    [...keyBytes.values()].reduce((sum, bytes) => sum + Math.min(bytes, MOST_PAGE_BYTES), 0) -
    USUAL_BYTES * columns.length;

  return columns.map((column) => {
    if (!hasLength(column)) return undefined;
    if (column.inKey) return Math.floor(keyBytes.get(column)! / unitOf(column));
    const bytes = bytesOf(column);
    const inPage = bytes <= MOST_PAGE_BYTES ? Math.max(bytes - USUAL_BYTES, 0) : 0;
    if (bytes > rowRoom || inPage > Math.max(pageRoom, 0)) return undefined;
    rowRoom -= bytes;
    pageRoom -= inPage;
    return column.length;
  });
}

/** The shorter columns get their length, and the others equal shares of what is left. */
function allocateKeyBytes(key: readonly NewColumn[]): Map<NewColumn, number> {
  const sized = key.filter(hasLength).toSorted((a, b) => bytesOf(a) - bytesOf(b));
  let room = KEY_BYTES - USUAL_BYTES * (key.length - sized.length);
  return new Map(
    sized.map((column, at) => {
      const bytes = Math.min(bytesOf(column), Math.floor(room / (sized.length - at)));
      room -= bytes;
      return [column, bytes];
    }),
  );
}

function hasLength({ type }: NewColumn): boolean {
  return type === 'TEXT' || type === 'BINARY';
}

function unitOf({ type }: NewColumn): number {
  return type === 'TEXT' ? BYTES_PER_CHARACTER : 1;
}

function bytesOf(column: NewColumn): number {
  return (column.length || ROW_BYTES) * unitOf(column);
}
