import { stringify } from 'csv-stringify/sync';
import type { Spelling } from '../../core/checks/cell-check.js';
import type { Column } from '../../core/types.js';
import type { CsvDialect } from './dialect.js';
import type { WriteRecords } from './writer.js';

export function generalWriter(
  dialect: CsvDialect,
  columns: readonly Column[],
  _spelling: Spelling,
  isAmbiguous: ((text: string) => boolean) | undefined,
): WriteRecords {
  const { delimiter, quote, escape, nullWord, lineEnd } = dialect;
  // A cell that ends in part of a long delimiter would run into the next one.
  const marks = Array.from(`${delimiter}${quote}${escape}\r\n`);
  const needsQuotes = (text: string): boolean =>
    text === nullWord || text.startsWith('\ufeff') || marks.some((mark) => text.includes(mark));

  return (batch, quotedRows) => {
    const records = Array.from({ length: batch.rows }, (_, row) =>
      columns.map(({ name: column, csv }, index) => {
        const value = batch.text(2 * (row * batch.width + index));
        if (value === null) return { value: nullWord, quoted: false };
        if (!quote && needsQuotes(value)) {
          batch.refuse(row, {
            code: 'BAD_VALUE',
            column,
            value,
            reason: 'needs quotes, and the quote option is empty',
          });
        }
        return {
          value,
          quoted:
            needsQuotes(value) ||
            Boolean(quote && (csv?.alwaysQuoted || quotedRows?.has(row) || isAmbiguous?.(value))),
          quoted_empty: Boolean(quote) && value === '',
        };
      }),
    );
    return Buffer.from(
      stringify(records, {
        delimiter,
        quote,
        escape: escape || undefined,
        record_delimiter: lineEnd,
        cast: { object: (cell) => cell as { value: string } },
      }),
    );
  };
}
