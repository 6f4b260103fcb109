import type { Context } from '../core/contracts/context.js';
import type { Source, SourceColumn } from '../core/contracts/source.js';
import { type Conversion, converter } from '../engine/convert/converter.js';
import type { Batch } from '../core/batch.js';
import type { Row } from '../core/types.js';
import { withSourceTexts } from './position.js';
import { guessedColumns, SourceTexts, withoutRows } from './source-texts.js';
import { recordMaker } from './to-records.js';

/** The good rows of one batch, of which a record is made only when it is asked for. */
export interface Page {
  readonly rows: number;
  readonly record: (row: number) => Row;
}

/**
 * The records of a source. If a stream's late value does not fit the type guessed for a column that `isStoredAsText`,
 * the column is text from there on.
 */
export async function* pagesOf(
  source: Source,
  conversion: Conversion,
  context: Context,
  isStoredAsText: (name: string) => boolean,
): AsyncGenerator<Page> {
  const readingOf = (columns: readonly SourceColumn[]) => ({
    columns,
    guessed: guessedColumns(columns),
    convert: converter({ ...source, columns }, columns, conversion, context),
    recordsOf: recordMaker(columns),
  });
  let reading = readingOf(source.columns);

  /** Converts a batch in place. `before` has a copy of its cells. */
  function convert(batch: Batch, before: Int32Array): void {
    const faults = [...batch.faults];
    reading.convert(batch);
    const misfits = new Set([...batch.faults.values()].map(({ column }) => column));
    const isMisguessed = ({ name, cells }: SourceColumn): boolean =>
      cells === 'guessed' && misfits.has(name) && isStoredAsText(name);
    if (!reading.columns.some(isMisguessed)) return;
    reading = readingOf(
      reading.columns.map((column) =>
        isMisguessed(column) ? { name: column.name, type: 'TEXT', cells: 'canonical' } : column,
      ),
    );
    batch.cells.set(before);
    batch.faults.clear();
    for (const [row, fault] of faults) batch.refuse(row, fault);
    convert(batch, before);
  }

  for await (const unchecked of source.batches) {
    const cells = unchecked.cells.slice(
      0,
      reading.guessed.size > 0 ? 2 * unchecked.rows * unchecked.width : 0,
    );
    convert(unchecked, cells);
    const before = withoutRows(cells, unchecked);
    const batch = await context.removeRejects(unchecked);
    if (batch.rows === 0) continue;
    const record = reading.recordsOf(batch);
    const texts = new SourceTexts(reading.columns, reading.guessed, batch, before);
    yield {
      rows: batch.rows,
      record: texts.hasChanges ? (row) => withSourceTexts(record(row), texts, row) : record,
    };
  }
}
