import { BACKSLASH, byteSet, countCharacters, MINUS } from '../ascii.js';
import { CheckKind } from '../kernel-codes.js';
import type { TargetColumn } from '../target-column.js';
import { type CellCheck, type Repair, repairText } from './cell-check.js';
import { limitOf } from './kernel-check.js';

const HEX_DIGITS = byteSet(...Buffer.from('0123456789abcdef'));
const X = 0x78;

export function textCheck({ length = Infinity, maxBytes = Infinity }: TargetColumn): CellCheck | undefined {
  const surelyFits = Math.min(length, maxBytes);
  if (surelyFits === Infinity) return undefined;
  return {
    kernel: { kind: CheckKind.Text, least: limitOf(length), most: limitOf(maxBytes) },
    isCanonical: (_bytes, start, end) => end - start <= surelyFits,
    repair({ bytes, cells }, at) {
      const size = cells[at + 1]! - cells[at]!;
      if (size > maxBytes) return `has ${size} bytes, and the column holds ${maxBytes}`;
      const characters = countCharacters(bytes, cells[at]!, cells[at + 1]!);
      return characters > length ? `has ${characters} characters, and the column holds ${length}` : undefined;
    },
  };
}

/** Parses only to validate. The cell keeps its original text. */
export const jsonCheck: CellCheck = {
  kernel: { kind: CheckKind.Json },
  isCanonical: () => false,
  repair(batch, at) {
    const text = batch.text(at)!;
    try {
      if (text === '') batch.rewrite(at, null);
      else JSON.parse(text);
      return undefined;
    } catch {
      return 'is not JSON';
    }
  },
};

export const uuidCheck: CellCheck = {
  kernel: { kind: CheckKind.Uuid },
  isCanonical(bytes, start, end) {
    if (end - start !== 36) return false;
    for (let index = 0; index < 36; index++) {
      const byte = bytes[start + index]!;
      const isDash = index === 8 || index === 13 || index === 18 || index === 23;
      if (isDash ? byte !== MINUS : HEX_DIGITS[byte] === 0) return false;
    }
    return true;
  },
  repair: (batch, at) => repairText(batch, at, repairUuid),
};

function repairUuid(text: string): Repair {
  const groups = /^([\da-f]{8})-?([\da-f]{4})-?([\da-f]{4})-?([\da-f]{4})-?([\da-f]{12})$/.exec(
    text.toLowerCase().replace(/^\{(.*)\}$/, '$1'),
  );
  return groups ? { text: groups.slice(1).join('-') } : { refusal: 'is not a UUID' };
}

export function binaryCheck({ length = Infinity }: TargetColumn): CellCheck {
  function repair(text: string): Repair {
    if (!/^\\x[\da-f]*$/i.test(text) || text.length % 2 === 1) {
      return { refusal: String.raw`is not binary data, which is spelled like \x00ff` };
    }
    const size = text.length / 2 - 1;
    return size > length
      ? { refusal: `has ${size} bytes, and the column holds ${length}` }
      : { text: text.toLowerCase() };
  }

  return {
    kernel: { kind: CheckKind.Binary, most: limitOf(length) },
    isCanonical(bytes, start, end) {
      const size = (end - start) / 2 - 1;
      if (size < 0 || size > length || size % 1 !== 0) return false;
      for (let index = start + 2; index < end; index++) if (HEX_DIGITS[bytes[index]!] === 0) return false;
      return bytes[start] === BACKSLASH && bytes[start + 1] === X;
    },
    repair: (batch, at) => repairText(batch, at, repair),
  };
}
