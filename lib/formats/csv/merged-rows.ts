// Many programs write tabs and pipes with no quoting at all. In such a file, a cell that starts with a quote and a
// later one that ends with one look just like a single cell of several lines.
import { CR, LF, QUOTE } from '../../core/ascii.js';
import type { Batch } from '../../core/batch.js';
import type { CsvDialect } from './dialect.js';
import { MERGED_ROWS } from './faults.js';
import { splitRecords } from './split-records.js';
import type { WriteRecords } from './writer.js';

const LINE_END = /\r\n?|\n/;

export function isOftenUnquoted({ delimiter, quote }: CsvDialect): boolean {
  return quote === '"' && (delimiter === '\t' || delimiter === '|');
}

/** Marks records that could also be read as several unquoted rows. `lineEnd` is the file's own line end. */
export async function* refuseMergedRows(
  batches: AsyncIterable<Batch>,
  dialect: CsvDialect,
  lineEnd: string,
): AsyncGenerator<Batch> {
  for await (const batch of batches) {
    const { lines, rows, width } = batch;
    const hasGaps = lines[rows - 1]! - lines[0]! >= rows;
    for (let row = hasGaps ? 0 : rows - 1; row < rows; row++) {
      if (row < rows - 1 && lines[row + 1] === lines[row]! + 1) continue;
      if (couldBeRows(batch.originalText(row), width, dialect, lineEnd)) batch.faults.set(row, MERGED_ROWS);
    }
    yield batch;
  }
}

function couldBeRows(record: string, width: number, dialect: CsvDialect, lineEnd: string): boolean {
  if (LINE_END.exec(record)?.[0] !== lineEnd) return false;
  const isRow = (line: string): boolean => line === '' || line.split(dialect.delimiter).length === width;
  if (!record.split(LINE_END).every(isRow)) return false;
  // A second quoted cell, or an escaped quote, shows that the file's writer does quote.
  const enclosed = splitRecords(record, dialect)[0]!.fields.filter((field) => field.startsWith('"'));
  return enclosed.length === 1 && !enclosed[0]!.slice(1, -1).includes('"');
}

/** Makes a writer quote every cell of a record that could be taken for several rows. */
export function quoteRowLikeRecords(write: WriteRecords, { delimiter, lineEnd }: CsvDialect): WriteRecords {
  return (batch) => {
    const bytes = write(batch);
    if (!bytes.includes(QUOTE) || count(bytes, LF) + count(bytes, CR) === batch.rows * lineEnd.length)
      return bytes;
    const ambiguous = new Set<number>();
    for (let row = 0; row < batch.rows; row++) {
      let text = '';
      for (let column = 0; column < batch.width; column++)
        text += batch.text(2 * (row * batch.width + column)) ?? '';
      if (text.includes(delimiter) && LINE_END.test(text)) ambiguous.add(row);
    }
    return ambiguous.size > 0 ? write(batch, ambiguous) : bytes;
  };
}

function count(bytes: Buffer, byte: number): number {
  let found = 0;
  for (let at = -1; (at = bytes.indexOf(byte, at + 1)) >= 0;) found++;
  return found;
}
