import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js';

export interface Column {
  name: string;
  postgres: string;
  /** Absent in the matrix, whose routes use only PostgreSQL. */
  mariadb?: string;
  sqlite?: string;
  hasNulls?: boolean;
}

export interface Table {
  name: string;
  columns: readonly Column[];
  key?: string;
  /** Its rows as a multiple of the usual number, which keeps the files of about one size. */
  share?: number;
  /** Present if its file is in Shift_JIS, under each side's name for that. */
  charset?: { windlass: string; postgres: string };
  /** The rows as CSV lines without their line ends, the same on every call. */
  lines(rows: number): Iterable<string>;
}

const CHUNK_LENGTH = 1 << 16;

export function csvFile(table: Table): string {
  return `${table.name}.csv`;
}

export function* csvChunks(table: Table, rows: number): Generator<string> {
  let chunk = `${table.columns.map((column) => column.name).join(',')}\n`;
  for (const line of table.lines(rows)) {
    chunk += `${line}\n`;
    if (chunk.length > CHUNK_LENGTH) {
      yield chunk;
      chunk = '';
    }
  }
  yield chunk;
}

export function* csvBytes(table: Table, rows: number): Generator<string | Uint8Array> {
  const encode = table.charset && createMultibyteEncoder('shift_jis');
  for (const chunk of csvChunks(table, rows)) yield encode?.(chunk) ?? chunk;
}

/** The flags that tell one end of a copy the table's charset. */
export function charsetFlags({ charset }: Table, end: '--in' | '--out'): string[] {
  return charset ? [end, `charset=${charset.windlass}`] : [];
}

export function createTableSql(table: Table, database: 'postgres' | 'mariadb' | 'sqlite'): string {
  const columns = table.columns.map((column) => `${column.name} ${column[database]}`);
  if (table.key) columns.push(`PRIMARY KEY (${table.key})`);
  return `CREATE TABLE ${table.name} (${columns.join(', ')})`;
}
