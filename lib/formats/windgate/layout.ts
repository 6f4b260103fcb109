import type { Charset } from '../../core/contracts/charset.js';
import type { Spelling } from '../../core/checks/cell-check.js';
import { WindlassError } from '../../core/errors.js';
import type { Column, CsvLayout, Model } from '../../core/types.js';
import type { FileSourceOptions } from '../../core/options/definitions.js';
import { findCharset } from '../charset.js';
import { spellingOf } from '../spelling.js';

export const ISO_DATE = 'yyyy-MM-dd';
export const ISO_DATETIME = 'yyyy-MM-dd HH:mm:ss';

const BOOLEAN_WORDS = { csv: { true: 'true', false: 'false' }, tsv: { true: '1', false: '0' } };

/** How a file stores a model's records. Options override the model's attributes, which override WindGate's defaults. */
export interface Layout {
  readonly kind: 'csv' | 'tsv';
  readonly columns: readonly Column[];
  /** The columns that are in the file. */
  readonly fields: readonly Column[];
  /** An expected header is skipped only if it names the fields. */
  readonly header: 'none' | 'expected' | 'forced';
  readonly allowLinefeed: boolean;
  readonly charset: Charset | undefined;
  readonly spelling: Spelling;
}

export async function layoutOf(
  kind: Layout['kind'],
  model: Model | undefined,
  options: Pick<FileSourceOptions, 'header' | 'charset' | 'true' | 'false' | 'date' | 'datetime'>,
): Promise<Layout> {
  const stated: CsvLayout = model?.[kind] ?? {};
  const columns = model?.columns ?? [];
  const fields = columns.filter((column) => !column[kind]?.role);
  if (model && fields.length === 0)
    throw new WindlassError('USAGE', 'the model has no column that is stored in the file');
  const hasHeader = options.header ?? (stated.hasHeader || stated.forceHeader);
  // Ignore a model's pattern if no column needs it, so that an unsupported one is not an error.
  const has = (...types: string[]): boolean => fields.some(({ type }) => types.includes(type));
  const words = {
    true: options.true ?? stated.true ?? BOOLEAN_WORDS[kind].true,
    false: options.false ?? stated.false ?? BOOLEAN_WORDS[kind].false,
    date: options.date ?? (has('DATE') ? stated.date : undefined) ?? ISO_DATE,
    datetime:
      options.datetime ?? (has('DATETIME', 'TIMESTAMPTZ') ? stated.datetime : undefined) ?? ISO_DATETIME,
  };
  return {
    kind,
    columns,
    fields,
    header: hasHeader ? (stated.forceHeader || kind === 'tsv' ? 'forced' : 'expected') : 'none',
    allowLinefeed: stated.allowLinefeed ?? true,
    charset: await findCharset(options.charset ?? stated.charset),
    spelling: spellingOf(words, kind === 'csv'),
  };
}

export function headingOf({ kind }: Layout, column: Column): string {
  return column[kind]?.name ?? column.name;
}
