import { quoted } from '../../core/errors.js';

/** Shorter items would too often be in order by chance. */
const TELLING_DIGITS = 3;

/**
 * Tells lists of ids, such as `101,102` and `2,7`, from numbers with commas in them. Each list has items of one length
 * in rising order, which the groups of a whole column of numbers do not.
 */
export class ListEvidence {
  private lists = 0;
  private example: string | undefined;
  private isRefuted = false;

  get doubt(): string | undefined {
    if (this.isRefuted || this.lists < 2 || this.example === undefined) return undefined;
    return `${quoted(this.example)} could be a list or a number; if it is a number, pass --in decimal=, or --in thousands=,`;
  }

  see(text: string): void {
    if (this.isRefuted || !text.includes(',')) return;
    const items = text.split(',');
    const { length } = items[0]!;
    this.isRefuted = !items.every(
      (item, at) => /^[1-9]\d*$/.test(item) && item.length === length && (at === 0 || item >= items[at - 1]!),
    );
    this.lists++;
    if (length >= TELLING_DIGITS) this.example ??= text;
  }
}
