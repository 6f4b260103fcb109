/** What the values of a column show about a choice between two readings. */
export class Evidence<Reading> {
  /** The first reading that a value showed, unless an option or a rule gave one. */
  settled: Reading | undefined;
  /** The value that settled it. */
  example: string | undefined;
  /** Values have shown both readings. */
  isMixed = false;
  /** The number of values that allowed both while it was open, and the last of them. */
  doubts = 0;
  doubted = '';
  private readonly isStated: boolean;

  constructor(stated: Reading | undefined) {
    this.settled = stated;
    this.isStated = stated !== undefined;
  }

  get isOpen(): boolean {
    return this.settled === undefined && this.doubts > 0;
  }

  /** The reading of a value that allows both, if it has one. */
  get reading(): Reading | undefined {
    return this.isMixed ? undefined : this.settled;
  }

  /** Takes a value that allows one reading only, and tells whether the column agrees. */
  show(reading: Reading, value: string): boolean {
    if (this.settled === undefined) {
      this.settled = reading;
      this.example = value;
    }
    if (reading !== this.settled && !this.isStated) this.isMixed = true;
    return reading === this.settled;
  }

  doubt(value: string): void {
    if (this.settled !== undefined) return;
    this.doubts++;
    this.doubted = value;
  }

  presume(reading: Reading | undefined): void {
    if (this.settled !== undefined || reading === undefined) return;
    this.settled = reading;
    this.example = this.doubted;
  }
}

/** A value in the usual spelling of its type, with how it was read if that was a guess; or why it cannot be read. */
export type Respelled = { readonly text: string; readonly how?: string } | { readonly refusal: string };
