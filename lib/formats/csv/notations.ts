import type { Batch } from '../../core/batch.js';
import { type DecimalMark, otherMark } from '../../core/checks/local/local-numbers.js';
import type { Notation } from '../../core/checks/local/notation.js';
import type { Layout } from './layout.js';

/** How far a stream is read ahead for a value that settles a doubt. */
const AHEAD_ROWS = 10_000;
const AHEAD_BYTES = 4 * 1024 * 1024;

type Separation = Pick<Layout, 'dialect' | 'isDelimiterGuessed' | 'body'>;

/**
 * Passes batches on once the notations of their columns have learnt from them. A batch with a value that has two
 * readings waits for the rows after it, and then for a pass over the whole file if there can be one.
 * With `isPartial`, the batches are only some of the file's. Nothing in place of a batch ends the wait.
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

  /** Tells whether a doubt remains. */
  function learn(batch: Batch): boolean {
    notations.forEach((notation, index) => notation.see(batch, index));
    assumeDecimalPoints(notations, separation.dialect.delimiter);
    return notations.some(({ isAmbiguous }) => isAmbiguous);
  }

  async function learnFromFile(): Promise<void> {
    // The first batch may be the header alone, which settles nothing.
    let count = 0;
    for await (const again of reread?.() ?? []) if (!learn(again) && count++ > 0) break;
  }

  for await (const batch of batches) {
    if (batch) held.push(batch);
    lastLine = batch?.lines[batch.rows - 1] ?? lastLine;
    let isAmbiguous = batch && learn(batch);
    if (isPartial && !hasScannedForDecimals && notations.some(({ numbers }) => numbers.mayBeLists)) {
      // What made the guess take these commas for decimal ones lies near the start of the file.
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

/** `1.234` is a plain decimal, but for signs of a country that writes a thousand so: semicolons or decimal commas. */
function assumeDecimalPoints(notations: readonly Notation[], delimiter: string): void {
  const ambiguous = notations.filter(hasAmbiguousPoint);
  if (ambiguous.length === 0 || delimiter === ';' || (delimiter !== ',' && hasDecimalCommas(notations)))
    return;
  for (const { numbers } of ambiguous) numbers.evidence.assume('.');
}

/** Settles what the columns' own values could not, where the rest of the file can. */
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
      // Windlass writes such a file itself, given the same delimiter. But beside `850`, `1.234` may well be more.
      if (body.some(({ cells }) => /^-?\d{1,3}$/.test(cells[index] ?? ''))) continue;
      numbers.evidence.assume('.');
      numbers.assumesPoint = true;
    }
  }
}
