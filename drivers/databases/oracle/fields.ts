import type OracleDb from 'oracledb';
import { binaryText } from '../../../lib/core/binary.js';
import type { TableColumn } from '../../../lib/core/contracts/table.js';
import { doubleText, floatText } from '../../../lib/core/floats/text.js';
import { quoteStored } from './names.js';

// How each column of a query is fetched exactly. The library would make a Date of a time, and an object of JSON.

/** The sign keeps a year before 1 from passing for one after it. */
const DAY = 'SYYYY-MM-DD';

/** The declaration of a query's column, from its description. */
export function describedDeclaration(
  field: Pick<OracleDb.Metadata<unknown>, 'dbTypeName' | 'precision' | 'scale' | 'byteSize'>,
): string {
  const { dbTypeName: type = '', precision = 0, scale = 0, byteSize } = field;
  // A scale of -127 stands for none.
  if (type === 'NUMBER')
    return precision === 0 ? type : scale === -127 ? 'FLOAT' : `${type}(${precision},${scale})`;
  if (type.startsWith('TIMESTAMP')) return type.replace('TIMESTAMP', `$&(${field.precision ?? 9})`);
  if (/^N?(?:CHAR|VARCHAR2)$/.test(type)) return `${type}(${byteSize || 1} CHAR)`;
  return type === 'RAW' ? `RAW(${byteSize})` : type;
}

export function isLob({ storage }: TableColumn): boolean {
  return /^(?:[BC]LOB|NCLOB|JSON|XMLTYPE|LONG|LONG RAW)$/.test(storage);
}

/** An empty one is fetched as NULL, so its length is fetched too, after the last column. */
function mayBeEmpty({ storage }: TableColumn): boolean {
  return storage.endsWith('LOB');
}

/** `names` are those of the query's columns, as the server has them. */
export function exactQuery(sql: string, columns: readonly TableColumn[], names: readonly string[]): string {
  if (columns.every((column) => readSql(column, '') === '' && !mayBeEmpty(column))) return sql;
  const fields = names.map(quoteStored);
  const list = [
    ...columns.map((column, at) => readSql(column, fields[at]!)),
    ...columns.flatMap((column, at) => (mayBeEmpty(column) ? [`LENGTH(${fields[at]})`] : [])),
  ];
  // The line end keeps a comment in the query from swallowing what follows.
  return `SELECT ${list.join(', ')} FROM (${sql}\n)`;
}

function readSql({ type, storage }: TableColumn, field: string): string {
  switch (storage) {
    case 'DATE':
      return `TO_CHAR(${field}, '${DAY}${type === 'DATE' ? '' : ' HH24:MI:SS'}')`;
    case 'TIMESTAMP':
      return type === 'TIMESTAMPTZ'
        ? `TO_CHAR(SYS_EXTRACT_UTC(${field}), '${DAY}"T"HH24:MI:SS.FF9"Z"')`
        : `TO_CHAR(${field}, '${DAY} HH24:MI:SS.FF9')`;
    case 'INTERVAL':
      return `TO_CHAR(${field})`;
    case 'JSON':
      return `JSON_SERIALIZE(${field} RETURNING CLOB)`;
    case 'XMLTYPE':
      return `XMLSERIALIZE(CONTENT ${field} AS CLOB)`;
    default:
      return field;
  }
}

/** Gives a column's text from a row of `exactQuery`. */
export function decoderOf(columns: readonly TableColumn[], at: number): (row: unknown[]) => string | null {
  const column = columns[at]!;
  const format = formatterOf(column) as (value: unknown) => string;
  if (!mayBeEmpty(column)) return (row) => (row[at] === null ? null : format(row[at]));
  const lengthAt = columns.length + columns.slice(0, at).filter(mayBeEmpty).length;
  const empty = column.type === 'BINARY' ? Buffer.alloc(0) : '';
  return (row) => (row[lengthAt] === null ? null : format(row[at] ?? empty));
}

function formatterOf({ type, storage }: TableColumn): (value: never) => string {
  if (type === 'BINARY') return binaryText;
  if (type === 'FLOAT') return floatText;
  if (type === 'DOUBLE') return doubleText;
  if (storage === 'DATE' || storage === 'TIMESTAMP') return (text: string) => text.trimStart();
  return type === 'DECIMAL' ? (text: string) => text.replace(/(?<=^-?)\./, '0.') : String;
}
