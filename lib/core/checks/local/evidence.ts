/** What the values of a column show about a choice between two readings. */
export class Evidence<Reading> {
  /** The first reading that a value showed, unless an option or a rule gave one. */
  chosen: Reading | undefined;
  /** The value that settled it. */
  example: string | undefined;
  /** Values have shown both readings. */
  isMixed = false;
  /** The number of values that allowed both while it was open, and the last of them. */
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

  /** The reading of a value that allows both, if it has one. */
  get reading(): Reading | undefined {
    return this.isMixed ? undefined : this.chosen;
  }

  /** Takes a value that allows one reading only, and tells whether the column agrees. */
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

/** A value in the usual spelling of its type, with how it was read if that was a guess; or why it cannot be read. */
export type Respelled = { readonly text: string; readonly how?: string } | { readonly refusal: string };
