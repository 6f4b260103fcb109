import { type Batch, NULL } from '../../core/batch.js';
import { advice } from '../../core/options/advice.js';
import type { CsvDialect } from './dialect.js';
import { isAboutQuotes } from './faults.js';
import type { Layout } from './layout.js';
import { splitRecords, type TextRecord } from './split-records.js';

/** The empty fields that trailing delimiters add to the right of a table. */
export interface TrailingFields {
  /** The number of real columns. */
  readonly columns: number;
  /** The number of fields in a row, including the trailing ones. */
  readonly width: number;
  /** The header has trailing fields too, so they may yet turn out to be unnamed columns. */
  readonly isInHeader: boolean;
}

function usedFields({ fields }: TextRecord, { isSpaced }: CsvDialect): number {
  return fields.findLastIndex((field) => (isSpaced ? field.trim() : field) !== '') + 1;
}

/** Detects trailing fields. A delimiter that ends only some rows does not count, because it may come from an unquoted cell. */
export function trailingFieldsOf({ dialect, first, body }: Layout): TrailingFields | undefined {
  if (!dialect.header || !first) return undefined;
  const columns = Math.max(...[first, ...body].map((record) => usedFields(record, dialect)));
  const rows = body.filter((record) => usedFields(record, dialect) > 0);
  const isInHeader = first.fields.length > columns;
  const hasTrailing =
    isInHeader ||
    (first.fields.length === columns &&
      rows.length > 0 &&
      rows.every(({ fields }) => fields.length > columns));
  if (!hasTrailing || columns === 0) return undefined;
  return { columns, width: Math.max(2, columns, (rows[0] ?? first).fields.length), isInHeader };
}

/** Removes the trailing fields, and marks the rows that have a value in them as bad. */
export function withoutTrailingFields(
  batch: Batch,
  { columns, isInHeader }: TrailingFields,
  dialect: CsvDialect,
): Batch {
  const { cells, rows, width, faults } = batch;
  for (let row = 0; row < rows; row++) {
    if (isAboutQuotes(faults.get(row))) continue;
    let isEmpty = true;
    if (faults.has(row)) {
      const [record] = splitRecords(batch.originalText(row), dialect);
      if (!record || record.fields.length < columns) continue;
      isEmpty = usedFields(record, dialect) <= columns;
      faults.delete(row);
    }
    for (let at = 2 * (row * width + columns); at < 2 * (row + 1) * width; at += 2)
      isEmpty &&= cells[at] === NULL || cells[at] === cells[at + 1];
    if (isEmpty) continue;
    const hint = isInHeader ? `; to keep columns that have no name, ${advice('in', 'keepEmpty', true)}` : '';
    const reason = `the record has a value after its ${columns} columns${hint}`;
    batch.refuse(row, { code: 'BAD_RECORD', reason, misguessed: isInHeader });
  }
  return batch.project(Array.from({ length: columns }, (_, index) => index));
}
