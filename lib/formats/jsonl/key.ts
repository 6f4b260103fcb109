import { WORD } from '../../core/words.js';

/** One of a file's keys. */
export class Key {
  readonly name: string;
  /** The bytes of its first spelling, with the quotes. */
  readonly length: number;
  /** It has a lone surrogate. */
  readonly isBroken: boolean;
  /** The key that last came after it, and so is likely to again. */
  next: Key | undefined = undefined;
  /** The last line that had it. */
  line = 0;
  /** The index of its column, or -1 if it has none, once that has been looked up. */
  column: number | undefined = undefined;
  private readonly text: DataView;

  constructor(name: string, text: Buffer) {
    this.name = name;
    this.length = text.length;
    this.isBroken = /\p{Surrogate}/u.test(name);
    this.text = new DataView(Uint8Array.from(text).buffer);
  }

  /** Whether the text before `size` has this spelling at `start`. */
  standsAt(view: DataView, start: number, size: number): boolean {
    const { text, length } = this;
    if (start + length > size) return false;
    let index = 0;
    for (; index + WORD <= length; index += WORD)
      if (view.getInt32(start + index, true) !== text.getInt32(index, true)) return false;
    for (; index < length; index++) if (view.getUint8(start + index) !== text.getUint8(index)) return false;
    return true;
  }
}
