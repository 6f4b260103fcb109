import { type Batch, NULL, singleRow } from '../core/batch.js';
import type { Charset } from '../core/contracts/charset.js';
import type { Context } from '../core/contracts/context.js';
import type { Encoder, Piece } from '../core/contracts/format.js';
import { faultError } from '../core/fault.js';
import { namesOf } from '../core/names.js';
import { advice } from '../core/options/advice.js';
import type { Column } from '../core/types.js';
import { joinedEncoder } from './joined-encoder.js';
import { DEFAULT_LIMIT, type RecordLimit, warnOfLongRecords } from './record-limit.js';
import { type Respell, respeller } from './respell.js';
import { textOutput } from './text-output.js';

/** What differs between formats of delimited text. */
export interface TextStyle {
  readonly wantsTypes: boolean;
  readonly charset: Charset | undefined;
  /** Present if there is a header. */
  readonly headingOf: ((column: Column, context: Context) => string) | undefined;
  /** The byte-order mark, where the charset has none of its own. */
  readonly mark?: string;
  /** Adds the format's own attributes to a column. */
  readonly describe?: (column: Column) => Column;
  readonly respellOf: (column: Column, context: Context) => Respell | undefined;
  /** The longest record that the format's reader takes by default, if not the usual. */
  readonly limit?: RecordLimit;
  /** The format's reader drops rows at the end that have only delimiters, so writing such a row gets a warning. */
  readonly warnsOfEmptyEnd?: boolean;
  /** For the header, the cells are text whatever the columns' types. */
  readonly writerOf: (columns: readonly Column[], isHeader: boolean) => (batch: Batch) => Buffer;
}

export function textEncoder(style: TextStyle): Encoder {
  const { wantsTypes, charset, headingOf, describe, respellOf, writerOf, limit = DEFAULT_LIMIT } = style;
  const described = (targetColumns: readonly Column[]): readonly Column[] =>
    describe ? targetColumns.map(describe) : targetColumns;

  async function* piecesOf(
    targetColumns: readonly Column[],
    batches: AsyncIterable<Batch>,
    context: Context,
  ): AsyncGenerator<Piece> {
    const columns = described(targetColumns);
    const respell = respeller(columns, (column) => respellOf(column, context));
    const writeUtf8 = writerOf(columns, false);
    const write = textOutput(writeUtf8, namesOf(columns), charset, context);
    for await (let batch of batches) {
      respell(batch);
      let bytes;
      while (!(bytes = write(batch))) batch = await context.removeRejects(batch);
      // A huge row is not written twice.
      const onlyRow = batch.rows === 1 && !charset ? bytes : undefined;
      if (bytes.length > DEFAULT_LIMIT.characters)
        warnOfLongRecords(batch, (row) => onlyRow ?? writeUtf8(row), limit, context);
      yield { bytes, rows: batch.rows, entry: endsEmpty(batch) };
    }
  }

  async function* join(
    targetColumns: readonly Column[],
    pieces: AsyncIterable<Piece>,
    context: Context,
  ): AsyncGenerator<Buffer> {
    const names = namesOf(targetColumns);
    const mark = charset?.mark || style.mark;
    if (mark) yield charset ? charset.encode(mark, () => {}) : Buffer.from(mark);
    if (headingOf && names.length > 0) {
      const header = headerOf(described(targetColumns).map((column) => headingOf(column, context)));
      const bytes = textOutput(
        writerOf(
          targetColumns.map(({ name, type }) => ({ name, type })),
          true,
        ),
        names,
        charset,
        context,
      )(header);
      if (!bytes) throw faultError(header.origin, 1, header.faults.get(0)!);
      yield bytes;
    }
    let hasEmptyEnd = false;
    for await (const { bytes, rows, entry } of pieces) {
      if (rows > 0) hasEmptyEnd = entry === true;
      yield bytes;
    }
    if (hasEmptyEnd && style.warnsOfEmptyEnd)
      context.warn(`the last row is all NULL; to read such rows back, ${advice('in', 'keepEmpty', true)}`);
  }

  return { wantsTypes, ...joinedEncoder({ piecesOf, join }) };
}

function endsEmpty({ cells, rows, width }: Batch): boolean {
  for (let at = 2 * (rows - 1) * width; at < 2 * rows * width; at += 2) if (cells[at] !== NULL) return false;
  return width > 1;
}

function headerOf(names: readonly string[]): Batch {
  const header = singleRow(names.length, { name: 'the header', unit: 'line' });
  names.forEach((name, index) => header.rewrite(2 * index, name));
  return header;
}
