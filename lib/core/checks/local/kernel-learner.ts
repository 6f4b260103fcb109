import { DatePattern } from '../../time/date-pattern.js';
import { hasDate, isInteger, isNumber, type TypeName } from '../../types.js';
import type { Spelling } from '../cell-check.js';
import type { KernelCheck } from '../kernel-check.js';
import { patternLike } from './local-dates.js';
import type { Notation } from './notation.js';

const MAX_LESSONS = 16;

const ONLY_MARKS = /^-?\d[\d.,' ]*$/;

/** Each batch has a new learner, which nearly always finds its column's last pattern again. */
const lastPatterns = new WeakMap<Notation, { text: string; pattern: Uint8Array | undefined }>();

function compiled(text: string, notation: Notation): Uint8Array | undefined {
  if (lastPatterns.get(notation)?.text !== text)
    lastPatterns.set(notation, { text, pattern: new DatePattern(text).compiled });
  return lastPatterns.get(notation)!.pattern;
}

/**
 * Lets the kernel read a column's local spelling. A cell is first read in TypeScript, which gives any warning; the
 * kernel then takes the cells that are spelled like it, for as long as the column's values agree.
 */
export class KernelLearner {
  private learned: KernelCheck | undefined;
  private lessons = 0;

  /** Without `trustsUsual`, a point in a number may not be its decimal mark. */
  constructor(
    private readonly usual: KernelCheck | undefined,
    private readonly notation: Notation,
    private readonly column: { readonly type: TypeName; readonly spelling: Spelling | undefined },
    private readonly trustsUsual: boolean,
  ) {
    this.learned = trustsUsual
      ? usual
      : usual && { ...usual, marks: { decimal: '.', takesUngrouped: false } };
  }

  get kernel(): KernelCheck | undefined {
    const { evidence } = isNumber(this.column.type) ? this.notation.numbers : this.notation.dates;
    return evidence.isMixed ? (this.trustsUsual ? this.usual : undefined) : this.learned;
  }

  /** Takes a cell that has just been accepted in a local spelling. */
  learn(cell: string): void {
    if (!this.usual || ++this.lessons > MAX_LESSONS) return;
    const { type, spelling } = this.column;
    if (isNumber(type)) this.learnMarks(cell, this.usual);
    else if (hasDate(type) && !spelling?.date && !spelling?.datetime && !this.learned?.pattern) {
      const text = patternLike(cell, this.notation.dates.evidence.reading);
      const pattern = text === undefined ? undefined : compiled(text, this.notation);
      if (pattern) this.learned = { ...this.usual, pattern };
    }
  }

  private learnMarks(cell: string, usual: KernelCheck): void {
    const { evidence, assumesPoint, hasDecimalCommas } = this.notation.numbers;
    const decimal = evidence.reading;
    if (!decimal || !ONLY_MARKS.test(cell) || (assumesPoint && isInteger(this.column.type))) return;
    if (decimal === ',' && (this.trustsUsual || !hasDecimalCommas)) return;
    // Numbers with groups and numbers without them have different warnings.
    const known = { takesUngrouped: this.trustsUsual, ...this.learned?.marks, decimal };
    const group = /[^-\d]/.exec(cell.replace(decimal, ''))?.[0];
    if (group) this.learned = { ...usual, marks: { ...known, group } };
    else if (cell.includes(decimal)) this.learned = { ...usual, marks: { ...known, takesUngrouped: true } };
  }
}
