import type { CellCheck, Rules } from '../../core/checks/cell-check.js';
import { checkFor } from '../../core/checks/check-for.js';
import { leavingEmptyCells } from '../../core/checks/kernel-check.js';
import type { Decoder, Encoder } from '../../core/contracts/format.js';
import type { FileSourceOptions, FileTargetOptions } from '../../core/options/definitions.js';
import type { TargetColumn } from '../../core/target-column.js';
import type { Model } from '../../core/types.js';
import { untypedRows } from '../csv/untyped-rows.js';
import { DEFAULT_LIMIT, limitOfBytes, recordLimitOf } from '../record-limit.js';
import { textInput } from '../text-input.js';
import { windgateEncoder } from './encoder.js';
import { ISO_DATE, ISO_DATETIME, layoutOf } from './layout.js';
import { rowsOf } from './rows.js';
import { parseTsv } from './tsv-parser.js';
import { tsvWriter } from './tsv-writer.js';

const USUAL_LIMIT = limitOfBytes(DEFAULT_LIMIT.bytes);

/** MySQL's dumps have these where a date is missing. */
const ZERO_DATE = /^(?:0000-\d\d-\d\d|\d{4}-00-\d\d|\d{4}-\d\d-00)(?: \d\d:\d\d:\d\d)?$/;

export async function tsvDecoder(options: FileSourceOptions, model: Model | undefined): Promise<Decoder> {
  const layout = await layoutOf('tsv', model, options);
  const { charset, fields, header } = layout;
  const limit = recordLimitOf(options, USUAL_LIMIT);
  // Drop the default patterns, because canonical text is read faster and keeps fractions of a second.
  const { date, datetime } = layout.spelling;
  const spelling = {
    ...layout.spelling,
    date: date!.text === ISO_DATE ? undefined : date,
    datetime: datetime!.text === ISO_DATETIME ? undefined : datetime,
  };
  return async (chunks, origin, context, { name }) => {
    const records = parseTsv(
      textInput(chunks, charset, context.signal),
      origin,
      model && fields.length,
      limit,
    );
    if (model) return rowsOf(records, { ...layout, spelling }, tsvCheckFor, name, context);
    return {
      ...(await untypedRows(records, { header: header !== 'none', nullWord: '' }, charset)),
      spelling,
    };
  };
}

export async function tsvEncoder(options: FileTargetOptions, model: Model | undefined): Promise<Encoder> {
  return windgateEncoder(await layoutOf('tsv', model, options), { writerOf: tsvWriter, limit: USUAL_LIMIT });
}

function tsvCheckFor(column: TargetColumn, rules: Rules): CellCheck | undefined {
  const usual = checkFor(column, rules);
  if (!usual || column.type === 'TEXT') return usual;
  const isDate = column.type === 'DATE' || column.type === 'DATETIME';
  return {
    kernel: leavingEmptyCells(usual.kernel),
    isCanonical: usual.isCanonical,
    repair(batch, at) {
      if (batch.cells[at] === batch.cells[at + 1])
        return String.raw`is not a ${column.type}; NULL is written \N`;
      const reason = usual.repair(batch, at);
      if (reason === undefined || !isDate || !ZERO_DATE.test(batch.text(at)!)) return reason;
      rules.onLoss('a date with a zero year, month or day was read as NULL');
      batch.rewrite(at, null);
      return undefined;
    },
  };
}
