import type { Batch } from '../../core/batch.js';
import type { Charset } from '../../core/contracts/charset.js';
import type { Rows } from '../../core/contracts/source.js';
import { quoted } from '../../core/errors.js';
import { faultError } from '../../core/fault.js';
import { firstRepeated } from '../../core/names.js';
import { advice, spelled } from '../../core/options/advice.js';
import { peek } from '../../core/peek.js';
import { refuseInvalidText } from '../text-input.js';
import type { CsvDialect } from './dialect.js';

/** Takes the column names or count from the first record, which must come in a batch of its own. */
export async function untypedRows(
  parsed: AsyncIterable<Batch>,
  dialect: Pick<CsvDialect, 'header' | 'nullWord'>,
  charset: Charset | undefined,
  tidy = (name: string, _index: number): string => name,
): Promise<Rows> {
  let names: string[] = [];
  const records = await peek(parsed, (first) => {
    names = dialect.header ? headerNames(first, dialect.nullWord, charset, tidy) : madeUpNames(first.width);
    return false;
  });

  async function* batches(): AsyncGenerator<Batch> {
    let isHeader = dialect.header;
    for await (const batch of records) {
      if (!isHeader) {
        refuseInvalidText(batch, names, charset);
        yield batch;
      }
      isHeader = false;
    }
  }

  return {
    columns: names.map((name) => ({ name, type: 'TEXT', cells: 'untyped' })),
    positional: !dialect.header && names.length > 0,
    batches: batches(),
  };
}

function madeUpNames(width: number): string[] {
  return Array.from({ length: width }, (_, index) => `column${index + 1}`);
}

function headerNames(
  header: Batch,
  nullWord: string,
  charset: Charset | undefined,
  tidy: (name: string, index: number) => string,
): string[] {
  refuseInvalidText(header, [], charset);
  const namesBy = (change: typeof tidy): string[] =>
    madeUpNames(header.width).map(
      (madeUp, index) => change(header.text(2 * index) ?? nullWord, index) || madeUp,
    );
  const tidied = namesBy(tidy);
  const names = firstRepeated(tidied) === undefined ? tidied : namesBy((name) => name);
  const repeated = firstRepeated(names);
  if (repeated !== undefined) {
    const reason = `the header names ${quoted(repeated)} twice; if the file has no header, ${advice('in', 'header', false)}, or if it is on a later line, ${spelled('in', 'skip', 'N')}`;
    header.refuse(0, { code: 'BAD_RECORD', reason });
  }
  if (names.some((name) => name.includes('\0'))) {
    header.refuse(0, {
      code: 'BAD_RECORD',
      reason: `the header has NUL bytes; if the file is UTF-16, ${advice('in', 'charset', 'utf-16le')}`,
    });
  }
  const fault = header.faults.get(0);
  if (fault) throw faultError(header.origin, header.lines[0]!, fault);
  return names;
}
