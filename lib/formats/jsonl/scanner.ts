import { isUtf8 } from 'node:buffer';
import { COMMA, CR, LF, QUOTE } from '../../core/ascii.js';
import { type Fault, faultError, type Origin } from '../../core/fault.js';
import { MAX_COLUMNS } from '../../core/types.js';
import { viewOf, WORD } from '../../core/words.js';
import { MAX_RECORD_CHARACTERS, type RecordLimit } from '../record-limit.js';
import * as faults from './faults.js';
import { decodeString, skipPlain, skipStringRest } from './strings.js';
import {
  CLOSE_OBJECT,
  OPEN_ARRAY,
  OPEN_OBJECT,
  skipColon,
  skipSpace,
  skipValue,
  TOO_DEEP,
} from './syntax.js';
import type { Lines } from './whole-lines.js';

/**
 * Finds the members of the object on each line of one file. It throws for errors that make the whole file unreadable.
 * It does no I/O and copies no value.
 */
export class Scanner {
  /** Every key so far, by name. */
  readonly known = new Map<string, Key>();
  /** The current line's number and extent, and what is wrong with it. */
  line = 0;
  start = 0;
  end = 0;
  fault: Fault | undefined = undefined;
  /** The members of a line without a fault. */
  count = 0;
  readonly keys: Key[] = [];
  /** The start and end of each value. A string that has no escapes is given without its quotes. */
  readonly values: number[] = [];
  private readonly charset: string;
  private readonly lineStart = new Key('', Buffer.alloc(0));
  private bytes: Buffer = Buffer.alloc(0);
  private view = viewOf(this.bytes);
  private size = 0;
  private rest = 0;
  private lacksLineEnd = false;
  private isValidText = true;
  private isFirst = true;
  private keyCharacters = 0;

  constructor(
    private readonly origin: Origin,
    private readonly limit: RecordLimit,
    charset = 'UTF-8',
  ) {
    this.charset = charset;
  }

  get hasMore(): boolean {
    return this.rest < this.size;
  }

  load({ bytes, size, lacksLineEnd }: Lines): void {
    this.bytes = bytes;
    this.view = viewOf(bytes);
    this.size = size;
    this.rest = 0;
    this.lacksLineEnd = lacksLineEnd;
    this.isValidText = isUtf8(bytes.subarray(0, size));
  }

  /** Moves to the piece's next line that is not blank, if there is one. */
  next(): boolean {
    const { bytes } = this;
    while (this.rest < this.size) {
      this.line++;
      this.start = this.rest;
      this.fault = undefined;
      const first = skipSpace(bytes, this.start);
      const isBlank = isLineEnd(bytes[first]!);
      const stop = isBlank ? first : this.scanObject(first);
      let end = stop < 0 ? first : stop;
      while (!isLineEnd(bytes[end]!)) end++;
      this.end = end;
      this.rest = end + (bytes[end] === CR && bytes[end + 1] === LF ? 2 : 1);
      if (this.isFirst && bytes[first] === OPEN_ARRAY) this.refuse(faults.ARRAY_FILE);
      if (end - this.start > this.limit.characters) this.checkLength();
      if (isBlank) continue;
      if (stop !== end) this.fault = this.syntaxFault(first, stop);
      if (!this.isValidText && !isUtf8(bytes.subarray(first, end)))
        this.fault = faults.invalidText(this.charset);
      this.isFirst = false;
      return true;
    }
    return false;
  }

  /** Skips an object and the space after it, with a result like that of `skipValue`. */
  private scanObject(first: number): number {
    const { bytes, view, size, line, keys, values } = this;
    if (bytes[first] !== OPEN_OBJECT) return ~first;
    let index = skipSpace(bytes, first + 1);
    let previous = this.lineStart;
    let count = 0;
    while (count > 0 || bytes[index] !== CLOSE_OBJECT) {
      let key = previous.next;
      if (key?.matchesAt(view, index, size)) index += key.length;
      else {
        const start = index;
        if (bytes[start] !== QUOTE) return ~start;
        if ((index = skipStringRest(bytes, view, start + 1)) < 0) return index;
        key = previous.next = this.keyAt(start, index);
      }
      if (key.line === line) this.fault ??= faults.repeatedKey(key.name);
      if (key.isBroken) this.fault ??= faults.BROKEN_KEY;
      key.line = line;
      previous = key;

      let start = skipColon(bytes, index);
      if (start < 0) return start;
      let end;
      if (bytes[start] !== QUOTE) end = index = skipValue(bytes, view, start, 0);
      else if (bytes[(end = skipPlain(view, start + 1))] === QUOTE) {
        start++;
        index = end + 1;
      } else end = index = skipStringRest(bytes, view, end);
      if (index < 0) return index;
      // Overwrite the last member, so that a line that repeats one key endlessly cannot grow the lists.
      if (this.fault && count > 0) count--;
      keys[count] = key;
      values[2 * count] = start;
      values[2 * count++ + 1] = end;

      index = skipSpace(bytes, index);
      if (bytes[index] !== COMMA) break;
      index = skipSpace(bytes, index + 1);
    }
    this.count = count;
    return bytes[index] === CLOSE_OBJECT ? skipSpace(bytes, index + 1) : ~index;
  }

  private keyAt(start: number, end: number): Key {
    const text = this.bytes.toString('utf8', start + 1, end - 1);
    const name = text.includes('\\') ? decodeString(`"${text}"`) : text;
    let key = this.known.get(name);
    if (key) return key;
    this.keyCharacters += name.length;
    if (this.known.size === MAX_COLUMNS || this.keyCharacters > MAX_RECORD_CHARACTERS)
      this.refuse(faults.TOO_MANY_KEYS);
    key = new Key(name, this.bytes.subarray(start, end));
    this.known.set(name, key);
    return key;
  }

  private syntaxFault(first: number, stop: number): Fault {
    const { bytes, start, end } = this;
    if (stop === TOO_DEEP) return faults.NESTED_TOO_DEEP;
    if (stop >= 0) return faults.textAfterObject(bytes.toString('utf8', stop, end));
    if (bytes.subarray(start, end).includes(0)) return faults.hasNul();
    if (~stop === first) return faults.NOT_AN_OBJECT;
    if (~stop < end)
      return faults.unexpected(bytes.toString('utf8', start, ~stop), bytes.toString('utf8', ~stop, end));
    if (this.lacksLineEnd) this.refuse(faults.CUT_FILE);
    if (this.isFirst && skipSpace(bytes, first + 1) === end) this.refuse(faults.PRETTY_FILE);
    return faults.UNFINISHED;
  }

  private checkLength(): void {
    const { bytes, start, end, limit } = this;
    if (end - start > limit.bytes || bytes.toString('utf8', start, end).length > limit.characters)
      this.refuse(faults.lineTooLong(limit));
  }

  private refuse(fault: Fault): never {
    throw faultError(this.origin, this.line, fault);
  }
}

function isLineEnd(byte: number): boolean {
  return byte === LF || byte === CR;
}

/** One of a file's keys. */
export class Key {
  /** The bytes of its first spelling, with the quotes. */
  readonly length: number;
  /** It has a lone surrogate. */
  readonly isBroken: boolean;
  /** The key that followed this one last time, which the scanner tries first. */
  next: Key | undefined = undefined;
  /** The last line that had it. */
  line = 0;
  /** The index of its column, or -1 if it has none, once that has been looked up. */
  column: number | undefined = undefined;
  private readonly text: DataView;

  constructor(
    readonly name: string,
    text: Buffer,
  ) {
    this.length = text.length;
    this.isBroken = /\p{Surrogate}/u.test(name);
    this.text = new DataView(Uint8Array.from(text).buffer);
  }

  /** Whether the text before `size` has this spelling at `start`. */
  matchesAt(view: DataView, start: number, size: number): boolean {
    const { text, length } = this;
    if (start + length > size) return false;
    let index = 0;
    for (; index + WORD <= length; index += WORD)
      if (view.getInt32(start + index, true) !== text.getInt32(index, true)) return false;
    for (; index < length; index++) if (view.getUint8(start + index) !== text.getUint8(index)) return false;
    return true;
  }
}
