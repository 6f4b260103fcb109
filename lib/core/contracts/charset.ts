/** Converts between UTF-8 and another character set. */
export interface Charset {
  readonly name: string;
  /** Turns invalid input into invalid UTF-8, so that the format can report the row and column. */
  decode(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer>;
  /** Takes whole lines, and throws if one has a character that the set lacks. */
  encode(text: string, onLookAlike: () => void): Buffer;
  /** A fast path for whole lines of UTF-8. Returns undefined if they need `encode`. */
  encodePlain?(utf8: Buffer): Buffer | undefined;
  /** The byte-order mark that starts a file. */
  readonly mark: string;
  /** Every byte below 0x40 is always the ASCII character, and never part of a multi-byte character. */
  readonly keepsAscii: boolean;
}
