import { quoted, WindlassError } from '../../core/errors.js';
import type { FileSourceOptions, FileTargetOptions } from '../../core/options/definitions.js';
import { type RecordLimit, recordLimitOf } from '../record-limit.js';

export interface CsvDialect {
  readonly delimiter: string;
  /** Empty if cells are never quoted. */
  readonly quote: string;
  readonly escape: string;
  readonly comment: string | undefined;
  /** The unquoted text of NULL. */
  readonly nullWord: string;
  readonly lineEnd: string;
  readonly header: boolean;
  /** The number of fields, where the first record does not decide it. */
  readonly width?: number;
  /** The number in the file of the text's first line, if not 1. */
  readonly firstLine?: number;
  /** A space after a delimiter belongs to the delimiter. */
  readonly isSpaced?: boolean;
  /** Blank lines before the first record are skipped. */
  readonly skipsFirstBlanks: boolean;
  /**
   * The writer quotes a cell that a reader could mistake for a byte-order mark, or that could mislead its guess of the
   * layout.
   */
  readonly guardsLineStart: boolean;
  /** Text after a closing quote joins its cell, as in WindGate. */
  readonly joinsTextAfterQuote?: boolean;
  readonly limit: RecordLimit;
}

const LINE_ENDS = { lf: '\n', crlf: '\r\n', cr: '\r' };

export function csvDialect(options: FileSourceOptions & FileTargetOptions): CsvDialect {
  const { quote = '"', escape = quote, comment, null: nullWord = '', header = true } = options;
  const delimiter = /^(?:\\t|tab)$/i.test(options.delimiter ?? '') ? '\t' : (options.delimiter ?? ',');
  for (const [name, text] of Object.entries({ delimiter, quote, escape, null: nullWord, comment })) {
    if (/[\r\n]/.test(text ?? ''))
      throw new WindlassError('USAGE', `the option ${name} cannot hold a line end`);
  }
  if (quote.length > 1 || escape.length > 1) {
    throw new WindlassError('USAGE', 'the options quote and escape take one character');
  }
  if ([quote, escape].some((mark) => mark && delimiter.includes(mark))) {
    throw new WindlassError(
      'USAGE',
      `the delimiter ${quoted(delimiter)} cannot hold the quote or the escape`,
    );
  }
  if ([delimiter, quote].some((mark) => mark && nullWord.includes(mark))) {
    throw new WindlassError(
      'USAGE',
      `the NULL word ${quoted(nullWord)} cannot hold the delimiter or the quote`,
    );
  }
  return {
    delimiter,
    quote,
    escape,
    comment,
    nullWord,
    header,
    lineEnd: LINE_ENDS[options.lineEnd ?? 'lf'],
    skipsFirstBlanks: header,
    guardsLineStart: true,
    limit: recordLimitOf(options),
  };
}

/** Whether the fast scanner and writer support the dialect. Other dialects use csv-parse and csv-stringify. */
export function isPlain({ delimiter, quote, escape, comment, isSpaced }: CsvDialect): boolean {
  return (
    !isSpaced &&
    Buffer.byteLength(delimiter) === 1 &&
    quote === '"' &&
    escape === '"' &&
    comment === undefined
  );
}
