import * as v from 'valibot';
import { anyText, choice, flag, oneOrMore, option, text, wholeNumber } from './kinds.js';

/** A record must fit in a JavaScript string. */
export const LARGEST_RECORD_BYTES = 500_000_000;

const FILE = {
  format: option(
    text,
    'csv, tsv, jsonl, parquet, asakusa or windgate-tsv, where the extension does not tell it',
  ),
  compression: option(
    text,
    "gzip, deflate or none, where the extension does not tell it; Parquet's codec (snappy)",
  ),
  literal: option(flag, 'the path names one file, whatever characters it holds'),
  resourcePattern: option(text, 'the pattern of a set of files; the path is then their folder, as typed'),
  charset: option(text, 'the character set (UTF-8)'),
  delimiter: option(
    text,
    String.raw`the text between cells (guessed; written as a comma); \t or tab is a tab`,
  ),
  quote: option(anyText, 'the character around a cell (a double quote); empty for none'),
  escape: option(text, 'the character before a quote inside a cell (the quote itself)'),
  header: option(flag, 'whether the first record names the columns (true)'),
  null: option(anyText, 'the unquoted word for NULL (an empty cell)'),
  true: option(text, 'the word for true'),
  false: option(text, 'the word for false'),
  decimal: option(choice('.', ','), 'the decimal mark (guessed; written as a point)'),
  date: option(text, 'the pattern of dates, such as dd/MM/yyyy'),
  datetime: option(text, 'the pattern of dates with times, such as dd/MM/yyyy HH:mm:ss'),
};

export const FILE_SOURCE_OPTIONS = {
  ...FILE,
  skip: option(wholeNumber(0), 'the number of lines above the header, such as titles (guessed)'),
  skipAfterHeader: option(wholeNumber(0), 'the number of rows to skip under the header, such as units'),
  skipFooter: option(wholeNumber(0), 'the number of rows to skip at the end, such as totals'),
  maxRecordBytes: option(
    v.pipe(wholeNumber(1), v.maxValue(LARGEST_RECORD_BYTES, `must be at most ${LARGEST_RECORD_BYTES}`)),
    'the size of the longest record of text (10,485,760 characters)',
  ),
  thousands: option(
    v.picklist(
      [',', '.', ' ', "'", ''],
      'must be a comma, a point, a space, an apostrophe or empty',
    ) as v.GenericSchema<string>,
    'the mark between thousands (guessed); empty for none',
  ),
  keepEmpty: option(flag, 'keep rows of bare separators at the end, and empty last columns with no name'),
  comment: option(text, 'the text that starts a comment line'),
  guess: option(flag, 'whether to guess types that nothing else gives (true); else they are TEXT'),
  optional: option(flag, 'a missing file, or a pattern with no match, is a source with no rows'),
  hivePartitioning: option(
    flag,
    'take folders such as year=2024 as columns (true for a set, or into a table)',
  ),
  ignoreTableLog: option(
    flag,
    'read the files of a Delta, Hudi or Iceberg table, although they may hold old rows',
  ),
};

export const FILE_TARGET_OPTIONS = {
  ...FILE,
  lineEnd: option(choice('lf', 'crlf', 'cr'), 'the end of each record (lf)'),
  spreadsheet: option(flag, 'write CSV for Excel: a byte-order mark, CRLF, and no text that is a formula'),
  order: option(oneOrMore, 'the columns that order the rows of each file, such as day,-price'),
  deletePatterns: option(oneOrMore, 'patterns of old files to delete once the new ones are whole'),
  rowGroupRows: option(wholeNumber(1), 'the most rows in a row group of Parquet'),
  className: option(text, 'the model class that an Asakusa file names'),
};
