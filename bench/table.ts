import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js';
import { createSinglebyteEncoder } from '@exodus/bytes/single-byte.js';

export interface Column {
  name: string;
  postgres: string;
  mariadb: string;
  sqlite: string;
  hasNulls?: boolean;
  /** The pattern of `strftime` that spells its values, if they are not in ISO 8601. */
  pattern?: string;
  /** The SQL that converts its text, if MariaDB and MySQL cannot take that as it is. */
  forMariadb?: (text: string) => string;
}

/** One charset, under each program's name for it. */
export type Charset = Record<'windlass' | 'postgres' | 'mariadb' | 'iconv' | 'whatwg', string>;

/** Patterns of `strftime`, and the order of their fields as PostgreSQL names it. */
export interface DateSpelling {
  date: string;
  time: string;
  order: 'DMY' | 'MDY' | 'YMD';
}

export interface Table {
  name: string;
  columns: readonly Column[];
  key?: string;
  /** Its rows as a multiple of the usual number, which keeps the files of about one size. */
  share?: number;
  /** Present if its file is not in UTF-8. */
  charset?: Charset;
  /** Present if its dates are not in ISO 8601. Windlass is not told, and its peers are. */
  dates?: DateSpelling;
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
  const encode = table.charset && encoderOf(table.charset);
  for (const chunk of csvChunks(table, rows)) yield encode?.(chunk) ?? chunk;
}

function encoderOf({ whatwg }: Charset): (text: string) => Uint8Array {
  return whatwg === 'shift_jis' ? createMultibyteEncoder(whatwg) : createSinglebyteEncoder(whatwg);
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
