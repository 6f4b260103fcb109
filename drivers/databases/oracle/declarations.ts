import type { NewColumn } from '../../../lib/core/contracts/table.js';
import { emulatedDeclaration } from './emulated-types.js';
import { displayName } from './names.js';

const MAX_PRECISION = 38;
const MAX_TIME_SCALE = 9;
const MAX_TEXT = 4000;
const MAX_RAW = 2000;
const BYTES_PER_CHARACTER = 4;

/** What an index in blocks of 8 KB holds, less some for the columns of fixed size. */
const KEY_BYTES = 6000;

export function declarationsOf(columns: readonly NewColumn[]): string[] {
  const sized = columns.filter(({ inKey, type }) => inKey && (type === 'TEXT' || type === 'BINARY'));
  const keyBytes = Math.floor(KEY_BYTES / sized.length);
  return columns.map((column) => {
    const { name, type, native, override } = column;
    if (override !== undefined) return override;
    if (native?.database === 'oracle')
      return column.inKey ? indexable(native.declaration, keyBytes) : native.declaration;
    return emulatedDeclaration(displayName(name), type) ?? ownDeclaration(column, keyBytes);
  });
}

/** Under MAX_STRING_SIZE=EXTENDED, a length in characters is not capped at 4000 bytes, and may outgrow an index. */
function indexable(declaration: string, keyBytes: number): string {
  const characters = Number(/^VARCHAR2\((\d+) CHAR\)$/.exec(declaration)?.[1]);
  return BYTES_PER_CHARACTER * characters > Math.max(keyBytes, MAX_TEXT)
    ? `VARCHAR2(${MAX_TEXT} BYTE)`
    : declaration;
}

function ownDeclaration(
  { type, length, precision, scale, seenScale, inKey }: NewColumn,
  keyBytes: number,
): string {
  switch (type) {
    case 'FLOAT':
    case 'DOUBLE':
      return `BINARY_${type}`;
    case 'DECIMAL': {
      if (precision) return precision > MAX_PRECISION ? 'NUMBER' : `NUMBER(${precision},${scale ?? 0})`;
      const places = scale ?? seenScale;
      return places === undefined || places > MAX_PRECISION ? 'NUMBER' : `NUMBER(${MAX_PRECISION},${places})`;
    }
    case 'DATETIME':
      return `TIMESTAMP(${scale ?? MAX_TIME_SCALE})`;
    case 'TIMESTAMPTZ':
      return `TIMESTAMP(${scale ?? MAX_TIME_SCALE}) WITH TIME ZONE`;
    case 'BINARY':
      if (inKey) return `RAW(${Math.min(length || MAX_RAW, MAX_RAW, keyBytes)})`;
      return length && length <= MAX_RAW ? `RAW(${length})` : 'BLOB';
    default: {
      // SQL can neither compare nor sort a CLOB, so only text that is declared longer becomes one.
      if (!inKey && (length ?? 0) > MAX_TEXT) return 'CLOB';
      const most = inKey && keyBytes < MAX_TEXT ? Math.floor(keyBytes / BYTES_PER_CHARACTER) : MAX_TEXT;
      const declaration = `VARCHAR2(${Math.min(length || most, most)} CHAR)`;
      return inKey ? indexable(declaration, keyBytes) : declaration;
    }
  }
}
