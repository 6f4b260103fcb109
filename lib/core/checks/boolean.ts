import { copyBytes, equalsBytes, ZERO } from '../ascii.js';
import { type Batch, NULL } from '../batch.js';
import { quoted } from '../errors.js';
import { CheckKind } from '../kernel-codes.js';
import { isTrue } from '../numbers.js';
import { type CellCheck, type Repair, repairText, type Spelling } from './cell-check.js';

const TRUE = Buffer.from('true');
const FALSE = Buffer.from('false');

export function booleanCheck(given: Spelling | undefined): CellCheck {
  const spelling = given ?? {};
  const trueWords = spelling.true === undefined ? ['true', 't', 'yes', '1'] : [spelling.true];
  const falseWords = spelling.false === undefined ? ['false', 'f', 'no', '0'] : [spelling.false];
  const meanings = [
    ...trueWords.map((word) => ({ word, canonical: TRUE })),
    ...falseWords.map((word) => ({ word, canonical: FALSE })),
  ]
    // A word given as an option overrides a default word with the opposite meaning.
    .toSorted((a, b) => Number(b.word === spelling.false) - Number(a.word === spelling.false))
    .map((meaning) => ({ ...meaning, bytes: Buffer.from(meaning.word) }));
  const usual = spelling.true === undefined && spelling.false === undefined;
  const refusal = `is not a boolean (${quoted(trueWords[0]!)} or ${quoted(falseWords[0]!)})${given ? '; the options true and false name other words' : ''}`;

  function ignoringCase(text: string): Repair {
    const meaning = meanings.find(({ word }) => word.toLowerCase() === text.toLowerCase());
    return meaning ? { text: meaning.canonical.toString() } : { refusal };
  }

  return {
    kernel: usual ? { kind: CheckKind.Boolean, isEmptyNull: given !== undefined } : undefined,
    isCanonical: (bytes, start, end) =>
      usual && equalsBytes(bytes, start, end, isTrue(start, end) ? TRUE : FALSE),
    repair(batch, at) {
      for (const { bytes, canonical } of meanings) {
        if (!equalsBytes(batch.bytes, batch.cells[at]!, batch.cells[at + 1]!, bytes)) continue;
        batch.claim(at, copyBytes(canonical, 0, canonical.length, batch.reserve(FALSE.length), batch.used));
        return undefined;
      }
      return repairText(batch, at, ignoringCase);
    },
  };
}

/** Rewrites a canonical BOOLEAN as 1 or 0. */
export function writeAsDigit(batch: Batch, at: number): undefined {
  batch.reserve(1)[batch.used] = ZERO + Number(isTrue(batch.cells[at]!, batch.cells[at + 1]!));
  batch.claim(at, batch.used + 1);
  return undefined;
}

/** Extends an integer check to accept boolean words. They are tried first, because an option's word may look like a number. */
export function orBoolean(integer: CellCheck, spelling: Spelling | undefined): CellCheck {
  const boolean = booleanCheck(spelling);
  const hasOwnWords = (spelling?.true ?? spelling?.false) !== undefined;
  return {
    kernel: hasOwnWords ? undefined : integer.kernel,
    isCanonical: hasOwnWords ? () => false : integer.isCanonical,
    repair(batch, at) {
      const isWord = boolean.isCanonical(batch.bytes, batch.cells[at]!, batch.cells[at + 1]!);
      if (!isWord && boolean.repair(batch, at) !== undefined) return integer.repair(batch, at);
      return batch.cells[at] === NULL ? undefined : writeAsDigit(batch, at);
    },
  };
}
