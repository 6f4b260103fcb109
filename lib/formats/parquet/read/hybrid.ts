import { viewOf } from '../../../core/words.js';
import { damaged } from './errors.js';
import { readVarInt } from './hyparquet.js';

/** No dictionary within the limit of a page needs more. */
const MAX_BITS = 31;

/**
 * Decodes Parquet's hybrid of RLE and bit packing into `output`. hyparquet's own reader loses bits of wide values, and
 * hangs on a run that claims billions.
 */
export function readHybrid(bytes: Buffer, bits: number, output: Int32Array | Uint8Array): void {
  if (bits > MAX_BITS) throw damaged('a bit width is impossible');
  const reader = { view: viewOf(bytes), offset: 0 };
  for (let done = 0; done < output.length;) {
    const header = readVarInt(reader) >>> 0;
    const isPacked = (header & 1) === 1;
    const count = Math.min((header >>> 1) * (isPacked ? 8 : 1), output.length - done);
    const length = Math.ceil((isPacked ? count * bits : bits) / 8);
    if (isPacked) unpackBits(bytes.subarray(reader.offset), bits, output.subarray(done, done + count));
    else {
      const value = length === 0 ? 0 : bytes.readUIntLE(reader.offset, length);
      if (value >>> bits !== 0) throw damaged('a value is wider than its bit width');
      output.fill(value, done, done + count);
    }
    reader.offset += length;
    done += count;
  }
}

/** Fills `output` with values of `bits` each, lowest bit first. */
export function unpackBits(bytes: Buffer, bits: number, output: Int32Array | Uint8Array): void {
  if (output.length * bits > 8 * bytes.length) throw damaged('a page has too few values');
  let at = 0;
  let spare = 0;
  let spareBits = 0;
  const mask = ~(-1 << bits);
  for (let index = 0; index < output.length; index++) {
    let value = spare;
    if (spareBits >= bits) spare >>>= bits;
    else {
      let byte = 0;
      for (; spareBits < bits; spareBits += 8) value |= (byte = bytes[at++]!) << spareBits;
      spare = byte >>> (8 - (spareBits - bits));
    }
    spareBits -= bits;
    output[index] = value & mask;
  }
}
