/** Decides between two readings of a column, such as day first or month first, from its unambiguous values. */
export class Evidence<Reading> {
  /** The reading given by an option or a rule, or else by the first unambiguous value. */
  chosen: Reading | undefined;
  /** The value that decided `chosen`, for messages. */
  example: string | undefined;
  /** The column has unambiguous values of both readings. */
  isMixed = false;
  /** The number of ambiguous values seen before a reading was chosen, and the last of them. */
  ambiguousCount = 0;
  lastAmbiguous = '';
  private readonly isStated: boolean;

  constructor(stated: Reading | undefined) {
    this.chosen = stated;
    this.isStated = stated !== undefined;
  }

  get isUndecided(): boolean {
    return this.chosen === undefined && this.ambiguousCount > 0;
  }

  /** The reading to use for an ambiguous value, if there is one. */
  get reading(): Reading | undefined {
    return this.isMixed ? undefined : this.chosen;
  }

  /** Records a value that has only one reading. Returns whether that is the column's chosen reading. */
  addUnambiguous(reading: Reading, value: string): boolean {
    if (this.chosen === undefined) {
      this.chosen = reading;
      this.example = value;
    }
    if (reading !== this.chosen && !this.isStated) this.isMixed = true;
    return reading === this.chosen;
  }

  addAmbiguous(value: string): void {
    if (this.chosen !== undefined) return;
    this.ambiguousCount++;
    this.lastAmbiguous = value;
  }

  assume(reading: Reading | undefined): void {
    if (this.chosen !== undefined || reading === undefined) return;
    this.chosen = reading;
    this.example = this.lastAmbiguous;
  }
}

/** A value in its type's standard spelling, with a description of any guess that was made; or why it cannot be read. */
export type Respelled =
  | {
      readonly text: string;
      readonly how?: string;
      readonly option?: 'date' | 'datetime' | 'decimal' | 'thousands';
    }
  | { readonly refusal: string };
