import type { Batch } from '../../core/batch.js';
import { type DecimalMark, otherMark } from '../../core/checks/local/local-numbers.js';
import type { Notation } from '../../core/checks/local/notation.js';
import type { Layout } from './layout.js';

/** How far to read ahead for a value that resolves an ambiguous notation. */
const AHEAD_ROWS = 10_000;
const AHEAD_BYTES = 4 * 1024 * 1024;

type Separation = Pick<Layout, 'dialect' | 'isDelimiterGuessed' | 'body'>;

/**
 * Passes batches on after the columns' notations have learned from them. A batch with an ambiguous value is held until
 * later rows resolve it, or else a scan of the whole file if it can be read again. With `isPartial`, the batches are
 * one split of the file. An undefined batch means that the input is slow, and releases the held ones.
 */
export async function* learningNotations(
  batches: AsyncIterable<Batch | undefined>,
  notations: readonly Notation[],
  separation: Separation,
  reread: (() => AsyncIterable<Batch>) | undefined,
  isPartial: boolean,
): AsyncGenerator<Batch> {
  const held: Batch[] = [];
  let rows = 0;
  let bytes = 0;
  let lastLine: number | undefined;
  let hasScannedForDecimals = false;

  /** Returns whether any column is still ambiguous. */
  function learn(batch: Batch): boolean {
    notations.forEach((notation, index) => notation.see(batch, index));
    assumeDecimalPoints(notations, separation.dialect.delimiter);
    return notations.some(({ isAmbiguous }) => isAmbiguous);
  }

  async function learnFromFile(): Promise<void> {
    // The first batch may hold only the header, so always read a second.
    let count = 0;
    for await (const again of reread?.() ?? []) if (!learn(again) && count++ > 0) break;
  }

  for await (const batch of batches) {
    if (batch) held.push(batch);
    lastLine = batch?.lines[batch.rows - 1] ?? lastLine;
    let isAmbiguous = batch && learn(batch);
    if (isPartial && !hasScannedForDecimals && notations.some(({ numbers }) => numbers.mayBeLists)) {
      // The value that proved these commas to be decimal marks is near the start of the file, outside this split.
      hasScannedForDecimals = true;
      for (const { numbers } of notations) numbers.pairs = 0;
      await learnFromFile();
      isAmbiguous = notations.some((notation) => notation.isAmbiguous);
    }
    if (batch && isAmbiguous) {
      rows += batch.rows;
      bytes += batch.used;
      if (rows < AHEAD_ROWS && bytes < AHEAD_BYTES) continue;
      await learnFromFile();
    }
    conclude(notations, separation);
    rows = bytes = 0;
    yield* held.splice(0);
  }
  if (notations[0]) notations[0].file.lastLine = lastLine;
  if (isPartial && held.length > 0) await learnFromFile();
  conclude(notations, separation);
  yield* held;
}

function hasAmbiguousPoint({ numbers: { evidence } }: Notation): boolean {
  return evidence.isUndecided && evidence.lastAmbiguous.includes('.');
}

/** The columns that hold nothing but numbers. */
function numeric(notations: readonly Notation[]): Notation['numbers'][] {
  return notations.filter(({ otherCount }) => otherCount === 0).map(({ numbers }) => numbers);
}

function hasDecimalCommas(notations: readonly Notation[]): boolean {
  return numeric(notations).some(({ evidence }) => evidence.chosen === ',');
}

/** Reads `1.234` as a plain decimal, unless semicolons or decimal commas suggest that the point marks thousands. */
function assumeDecimalPoints(notations: readonly Notation[], delimiter: string): void {
  const ambiguous = notations.filter(hasAmbiguousPoint);
  if (ambiguous.length === 0 || delimiter === ';' || (delimiter !== ',' && hasDecimalCommas(notations)))
    return;
  for (const { numbers } of ambiguous) numbers.evidence.assume('.');
}

/** Resolves the columns that are still ambiguous, where the other columns or the delimiter allow it. */
function conclude(notations: readonly Notation[], { isDelimiterGuessed, body }: Separation): void {
  for (const [index, notation] of notations.entries()) {
    const { numbers, dates, isAmbiguous } = notation;
    if (isAmbiguous) notation.close();
    // The countries that put points in dates put the day first.
    if (dates.evidence.isUndecided && /^\s*\d+\./.test(dates.evidence.lastAmbiguous))
      dates.evidence.assume('day');
    if (!numbers.evidence.isUndecided) continue;

    const mark: DecimalMark = hasAmbiguousPoint(notation) ? '.' : ',';
    const shown = new Set(numeric(notations).map(({ implied }) => implied.get(mark)));
    if (shown.has(mark) !== shown.has(otherMark(mark))) {
      numbers.evidence.assume(shown.has(mark) ? mark : otherMark(mark));
    } else if (mark === '.' && !isDelimiterGuessed && !hasDecimalCommas(notations)) {
      // Windlass itself writes such files when given this delimiter. But in a column that also has `850`, `1.234` may
      // mean 1234.
      if (body.some(({ cells }) => /^-?\d{1,3}$/.test(cells[index] ?? ''))) continue;
      numbers.evidence.assume('.');
      numbers.assumesPoint = true;
    }
  }
}
