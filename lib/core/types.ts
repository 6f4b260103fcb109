export const TYPE_NAMES = [
  'BOOLEAN',
  'BYTE',
  'SHORT',
  'INT',
  'LONG',
  'FLOAT',
  'DOUBLE',
  'DECIMAL',
  'TEXT',
  'JSON',
  'UUID',
  'DATE',
  'TIME',
  'DATETIME',
  'TIMESTAMPTZ',
  'BINARY',
] as const;

export type TypeName = (typeof TYPE_NAMES)[number];

/** The types that DMDL lacks. To Asakusa they are TEXT. */
export const EXTENDED_TYPES: readonly TypeName[] = ['JSON', 'UUID', 'BINARY', 'TIME', 'TIMESTAMPTZ'];

export interface Column {
  readonly name: string;
  readonly type: TypeName;
  /** `false` refuses NULL. */
  readonly nullable?: boolean;
  /** The most characters of a TEXT, or bytes of a BINARY. */
  readonly length?: number;
  /** The most digits of a DECIMAL. */
  readonly precision?: number;
  /** The digits after the point of a DECIMAL, or of the seconds of a time. */
  readonly scale?: number;
  /** The source database's own declaration, which a created table of that database reuses. */
  readonly native?: { readonly database: string; readonly declaration: string };
  /** The column's name in a table. If any column of a model has one, columns without one are not stored in tables. */
  readonly sqlName?: string;
  readonly csv?: FileField;
  readonly tsv?: FileField;
}

export const FIELD_ROLES = ['ignore', 'fileName', 'lineNumber', 'recordNumber'] as const;

/** How a column is stored in one of WindGate's files. */
export interface FileField {
  /** Its name in the header. */
  readonly name?: string;
  readonly alwaysQuoted?: boolean;
  /** Set for a column that is not stored in the file. Reading leaves it NULL, or fills it with the record's position. */
  readonly role?: (typeof FIELD_ROLES)[number];
}

/** How WindGate's TSV holds a model's records. */
export interface TsvLayout {
  readonly charset?: string;
  readonly hasHeader?: boolean;
  /** `false` refuses to read a line feed inside a cell. */
  readonly allowLinefeed?: boolean;
  readonly compression?: string;
}

/** How WindGate's CSV holds a model's records. */
export interface CsvLayout extends TsvLayout {
  /** The first record is a header, whatever it says. */
  readonly forceHeader?: boolean;
  readonly true?: string;
  readonly false?: string;
  readonly date?: string;
  readonly datetime?: string;
}

export interface Model {
  readonly name?: string;
  readonly columns: readonly Column[];
  /** The columns of the primary key. */
  readonly key?: readonly string[];
  /** The table to use when a database location names none. */
  readonly table?: string;
  /** Present if its CSV files are in WindGate's dialect. */
  readonly csv?: CsvLayout;
  readonly tsv?: TsvLayout;
}

export type Value = null | boolean | number | bigint | string | Buffer;

export type Row = Record<string, Value>;

export const MAX_COLUMNS = 32_768;

/** Returns a function that gives a column's name in a table, or undefined if tables do not store the column. */
export function sqlNamer({ columns }: Model): (column: Column) => string | undefined {
  return columns.some(({ sqlName }) => sqlName !== undefined) ? ({ sqlName }) => sqlName : ({ name }) => name;
}

export function isInteger(type: TypeName): type is 'BYTE' | 'SHORT' | 'INT' | 'LONG' {
  return type === 'BYTE' || type === 'SHORT' || type === 'INT' || type === 'LONG';
}

export function isFloat(type: TypeName): boolean {
  return type === 'FLOAT' || type === 'DOUBLE';
}

export function isNumber(type: TypeName): boolean {
  return isInteger(type) || type === 'DECIMAL' || isFloat(type);
}

export function isTemporal(type: TypeName): boolean {
  return type === 'TIME' || hasDate(type);
}

export function hasDate(type: TypeName): boolean {
  return type === 'DATE' || type === 'DATETIME' || type === 'TIMESTAMPTZ';
}
