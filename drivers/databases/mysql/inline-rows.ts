import { NULL } from '../../../lib/core/batch.js';
import { CellStrings } from '../../../lib/core/cell-strings.js';
import type { InlineRows } from '../../../lib/core/contracts/database.js';
import type { TableColumn } from '../../../lib/core/contracts/table.js';
import { backQuoted, stringLiteral, utf8BytesOf } from './names.js';
import type { Session } from './session.js';
import { sqlDecoder, batchEncoder } from './encode.js';

/** The types whose values CAST makes of text, each as CAST names it. */
const CASTS: Record<string, string> = {
  float: 'DOUBLE',
  double: 'DOUBLE',
  date: 'DATE',
  time: 'TIME(6)',
  datetime: 'DATETIME(6)',
  timestamp: 'DATETIME(6)',
  year: 'SIGNED',
  boolean: 'SIGNED',
  tinyint: 'SIGNED',
  uuid: 'UUID',
  inet4: 'INET4',
  inet6: 'INET6',
};

export function inlineRowsOf(session: Session): InlineRows {
  return {
    maxBytes: session.server.maxStatementBytes,
    tableOf(columns, batch) {
      const { bytes, cells, rows, width } = batchEncoder(columns, session.offset)(batch);
      const strings = new CellStrings(bytes);
      const selects = [];
      for (let row = 0, at = 0; row < rows; row++) {
        const values = [];
        for (let column = 0; column < width; column++, at += 2) {
          const value = cells[at] === NULL ? 'NULL' : stringLiteral(strings.utf8(cells[at]!, cells[at + 1]!));
          values.push(row === 0 ? `${value} AS c${column}` : value);
        }
        selects.push(`SELECT ${values.join(',')}`);
      }
      const list = columns.map((column, at) => `${typed(`c${at}`, column)} AS ${backQuoted(column.name)}`);
      return `(SELECT ${list.join(', ')} FROM (${selects.join(' UNION ALL ')}) AS texts)`;
    },
  };
}

function typed(text: string, column: TableColumn): string {
  const { storage, range, precision, scale, declaration } = column;
  const decode = sqlDecoder(column);
  if (decode) return decode(text);
  if (range) return `CAST(${text} AS ${range[0] < 0n ? 'SIGNED' : 'UNSIGNED'})`;
  if (storage === 'decimal') return `CAST(${text} AS DECIMAL(${precision},${scale}))`;
  if (Object.hasOwn(CASTS, storage)) return `CAST(${text} AS ${CASTS[storage]})`;
  const [, charset = 'utf8mb4', collation] =
    / CHARACTER SET (\w+)(?: COLLATE (\w+))?(?: COMMENT '[\w:]+')?$/.exec(declaration) ?? [];
  const converted = inCharset(storage === 'char' ? `rtrim(${text})` : text, charset);
  return collation ? `${converted} COLLATE ${collation}` : converted;
}

/** MySQL's CONVERT gives a question mark for a character that the set lacks, and no warning. An overflow fails the row. */
function inCharset(text: string, charset: string): string {
  const converted = `CONVERT(${text} USING ${charset})`;
  if (charset === 'utf8mb4') return converted;
  const isChanged = `${utf8BytesOf(converted)} <> CAST(${text} AS BINARY)`;
  return `CONVERT(if(${isChanged}, exp(1000 * length(concat(${text}, ' has a character that ${charset} lacks'))), ${text}) USING ${charset})`;
}
