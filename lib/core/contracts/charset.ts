/** Converts between UTF-8 and another character set. */
export interface Charset {
  readonly name: string;
  /** Bytes that are no character come out as invalid UTF-8, so the format can say where they are. */
  decode(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer>;
  /** Takes whole lines, and throws if one has a character that the set lacks. */
  encode(text: string, onLookAlike: () => void): Buffer;
  /** The quick way for whole lines of UTF-8. It gives nothing if they need `encode`. */
  encodePlain?(utf8: Buffer): Buffer | undefined;
  /** The byte-order mark that starts a file. */
  readonly mark: string;
  /** Every byte below 0x40 is the ASCII character, wherever it stands. */
  readonly keepsAscii: boolean;
}
