import type { Context } from '../../core/contracts/context.js';
import type { Decoder, Encoder } from '../../core/contracts/format.js';
import { type Batch, NULL } from '../../core/batch.js';
import { quoted } from '../../core/errors.js';
import type { Column, Model } from '../../core/types.js';
import type { FileSourceOptions, FileTargetOptions } from '../../core/options/definitions.js';
import { type CsvDialect, csvDialect } from '../csv/dialect.js';
import { csvWriterOf } from '../csv/encoder.js';
import { parseCsv } from '../csv/parse-csv.js';
import type { Respell } from '../respell.js';
import { textInput } from '../text-input.js';
import { csvCheckFor } from './csv-values.js';
import { windgateEncoder } from './encoder.js';
import { layoutOf } from './layout.js';
import { rowsOf } from './rows.js';

export async function windgateCsvDecoder(options: FileSourceOptions, model: Model): Promise<Decoder> {
  const layout = await layoutOf('csv', model, options);
  const width = layout.fields.length;
  const dialect: CsvDialect = {
    ...csvDialect(options),
    width,
    joinsTextAfterQuote: true,
    skipsFirstBlanks: width > 1 && layout.header !== 'forced',
  };
  return (chunks, origin, context, { name }) => {
    const records = parseCsv(textInput(chunks, layout.charset, context.signal), dialect, origin, context);
    return rowsOf(dialect.nullWord ? records : withEmptyAsNull(records), layout, csvCheckFor, name, context);
  };
}

export async function windgateCsvEncoder(options: FileTargetOptions, model: Model): Promise<Encoder> {
  const layout = await layoutOf('csv', model, options);
  const dialect = {
    ...csvDialect({ ...options, lineEnd: options.lineEnd ?? 'crlf' }),
    guardsLineStart: false,
  };
  const writerOf = await csvWriterOf(dialect, layout.spelling);
  return windgateEncoder(layout, { writerOf }, dialect.nullWord ? undefined : emptyAsNull);
}

async function* withEmptyAsNull(records: AsyncIterable<Batch>): AsyncGenerator<Batch> {
  for await (const batch of records) {
    const { cells, rows, width } = batch;
    for (let at = 0; at < 2 * rows * width; at += 2) if (cells[at] === cells[at + 1]) cells[at] = NULL;
    yield batch;
  }
}

function emptyAsNull({ name, csv }: Column, context: Context): Respell {
  const loss = `column ${quoted(name)}: empty text was written, which this dialect reads as NULL`;
  return ({ cells }, at) => {
    if (cells[at] !== cells[at + 1]) return;
    context.count(loss);
    if (!csv?.alwaysQuoted) cells[at] = NULL;
  };
}
