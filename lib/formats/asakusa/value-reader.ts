import { MINUS, POINT, writeDigits } from '../../core/ascii.js';
import type { BatchBuilder } from '../../core/batch-builder.js';
import { MAX_EXPONENT, MAX_SCALE, MAX_WHOLE_DIGITS } from '../../core/checks/decimal.js';
import { doubleText, floatText } from '../../core/floats/text.js';
import { decimalText, SAFE_DIGITS } from '../../core/numbers.js';
import { MAX_ISO_BYTES, writeIso } from '../../core/time/iso.js';
import { epochDay, Moment } from '../../core/time/moment.js';
import { viewOf } from '../../core/words.js';
import { DAY_SECONDS, FIRST_DAY, FLAG, type Property, TOP_BIT } from './layout.js';

/** The bytes are not a value of the expected type, so the rest of the file cannot be read either. */
export class InvalidValue extends Error {}

const END_SECONDS = (epochDay(10_000, 1, 1) - FIRST_DAY) * DAY_SECONDS;

/** The same limit as for a decimal in text, so that a few bytes cannot become a huge cell. */
const MIN_SCALE = -MAX_EXPONENT;
const MAX_MAGNITUDE_BYTES = Math.ceil((MAX_WHOLE_DIGITS + MAX_SCALE) / Math.log10(256));

/** A double holds a magnitude of this many bytes. */
const SAFE_BYTES = 6;

/** Adds the values of a page to a batch, as canonical text. */
export class ValueReader {
  private page: Buffer = Buffer.alloc(0);
  private view = viewOf(this.page);
  private at = 0;
  private readonly text = Buffer.alloc(MAX_ISO_BYTES);
  private readonly textView = viewOf(this.text);
  private readonly moment = new Moment();

  constructor(private readonly cells: BatchBuilder) {
    this.moment.hasDate = true;
  }

  get done(): boolean {
    return this.at === this.page.length;
  }

  start(page: Buffer): void {
    this.page = page;
    this.view = viewOf(page);
    this.at = 0;
  }

  read({ name, type }: Property): void {
    const { cells, view } = this;
    const flag = view.getUint8(this.skip(1));
    if (type === 'BOOLEAN') {
      if (flag === FLAG.nullBoolean) return cells.add(null);
      if (flag === FLAG.true || flag === FLAG.false) return cells.add(flag === FLAG.true ? 'true' : 'false');
    } else if (flag === FLAG.null) {
      return cells.add(null);
    } else if (type === 'DECIMAL') {
      if (flag === FLAG.decimal || flag === FLAG.negativeDecimal)
        return this.decimal(name, flag === FLAG.negativeDecimal);
    } else if (flag === FLAG.present) {
      switch (type) {
        case 'TEXT':
          return cells.addBytes(view, this.skip(this.length()), this.at);
        case 'INT':
          return this.integer(view.getInt32(this.skip(4)) ^ TOP_BIT);
        case 'LONG':
          return this.long(this.skip(8));
        case 'DATE':
          return this.date(name, view.getInt32(this.skip(4)) * DAY_SECONDS, false);
        case 'DATETIME':
          return this.date(name, view.getInt32(this.skip(4)) * 2 ** 32 + view.getUint32(this.skip(4)), true);
        case 'DOUBLE':
          return cells.add(doubleText(this.floatBits(8).getFloat64(0)));
        case 'FLOAT':
          return cells.add(floatText(this.floatBits(4).getFloat32(0)));
        case 'SHORT':
          return this.integer(view.getInt16(this.skip(2)));
        case 'BYTE':
          return this.integer(view.getInt8(this.skip(1)));
      }
    }
    throw new InvalidValue(`no ${type} starts with the byte 0x${flag.toString(16).padStart(2, '0')}`);
  }

  /** Skips bytes, and returns the offset where they start. */
  private skip(length: number): number {
    const { at } = this;
    if (length > this.page.length - at) throw new InvalidValue('the record runs past the end of its page');
    this.at = at + length;
    return at;
  }

  /** Hadoop's integer of variable length. */
  private vint(): number {
    const first = this.view.getInt8(this.skip(1));
    if (first >= -112) return first;
    const isNegative = first < -120;
    const size = (isNegative ? -120 : -112) - first;
    const value = size > 4 ? Infinity : this.page.readUIntBE(this.skip(size), size);
    if (value >= 2 ** 31) throw new InvalidValue('a length or scale has more than 32 bits');
    return isNegative ? ~value : value;
  }

  private length(): number {
    const length = this.vint();
    if (length < 0) throw new InvalidValue('a length is negative');
    return length;
  }

  private integer(value: number): void {
    this.number(value < 0, Math.abs(value), 0);
  }

  private long(at: number): void {
    const value = (this.view.getInt32(at) ^ TOP_BIT) * 2 ** 32 + this.view.getUint32(at + 4);
    if (Number.isSafeInteger(value)) this.integer(value);
    else this.cells.add(String(this.view.getBigUint64(at) - 2n ** 63n));
  }

  /** Adds a safe integer with a point before its last `scale` digits. */
  private number(negative: boolean, magnitude: number, scale: number): void {
    const { text } = this;
    let end = 0;
    if (negative) text[end++] = MINUS;
    if (magnitude < 1e9) {
      end = writeDigits(text, end, magnitude | 0, scale + 1);
    } else {
      const low = magnitude % 1e9;
      end = writeDigits(text, writeDigits(text, end, ((magnitude - low) / 1e9) | 0, scale - 8), low | 0, 9);
    }
    if (scale > 0) {
      for (let index = end; index > end - scale; index--) text[index] = text[index - 1]!;
      text[end++ - scale] = POINT;
    }
    this.cells.addBytes(this.textView, 0, end);
  }

  private floatBits(size: number): DataView {
    const { view, textView } = this;
    const at = this.skip(size);
    const high = view.getInt32(at);
    // A negative number has every bit flipped.
    const flips = high < 0 ? 0 : -1;
    textView.setInt32(0, high ^ (flips | TOP_BIT));
    if (size === 8) textView.setInt32(4, view.getInt32(at + 4) ^ flips);
    return textView;
  }

  private decimal(name: string, negative: boolean): void {
    const scale = this.vint();
    const size = this.length();
    const start = this.skip(size);
    if (size <= SAFE_BYTES && scale >= 0 && scale <= SAFE_DIGITS) {
      let magnitude = 0;
      for (let at = start; at < this.at; at++) magnitude = magnitude * 256 + this.page[at]!;
      return this.number(negative && magnitude > 0, magnitude, scale);
    }
    if (scale < MIN_SCALE || scale > MAX_SCALE)
      return this.refuse(name, `the scale ${scale} is outside the limits of ${MIN_SCALE} and ${MAX_SCALE}`);
    if (size <= MAX_MAGNITUDE_BYTES) {
      const magnitude = BigInt(`0x0${this.page.toString('hex', start, this.at)}`);
      const digits = magnitude === 0n ? '' : String(magnitude);
      if (digits.length - scale <= MAX_WHOLE_DIGITS)
        return this.cells.add(decimalText({ negative, digits, exponent: -scale }));
    }
    return this.refuse(name, `the number is past the limit of ${MAX_WHOLE_DIGITS} digits before the point`);
  }

  private date(name: string, seconds: number, hasTime: boolean): void {
    if (seconds < 0 || seconds >= END_SECONDS) {
      const days = Math.floor(seconds / DAY_SECONDS);
      return this.refuse(name, `the date, ${days} days from 0001-01-01, is outside the years 1 to 9999`);
    }
    const { moment } = this;
    moment.hasTime = hasTime;
    moment.seconds = seconds + FIRST_DAY * DAY_SECONDS;
    return this.cells.addBytes(this.textView, 0, writeIso(this.text, 0, moment));
  }

  private refuse(column: string, reason: string): void {
    this.cells.refuse({ code: 'BAD_VALUE', column, reason });
    this.cells.add(null);
  }
}
