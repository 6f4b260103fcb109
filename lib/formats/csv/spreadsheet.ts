import type { Context } from '../../core/contracts/context.js';
import { byteSet, isDigit } from '../../core/ascii.js';
import { quoted } from '../../core/errors.js';
import type { Respell } from '../respell.js';

/** Spreadsheets skip blanks before the sign, and Japanese ones take its full-width form too. */
const FORMULA = /^(?:[\t\r\n]|\s*[-+=@＝＋－＠])/;
const NEGATIVE_NUMBER = /^-\d+(?:[.,]\d+)?(?:e[-+]?\d+)?$/i;

/** Excel keeps 15 digits of a number, and no leading zero. */
const EXCEL_DIGITS = 15;
const NUMBER = /^-?\d+(?:[.,]\d+)?$/;

const LETTERS = byteSet(...Buffer.from('abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ'));

/** Puts an apostrophe before text that a spreadsheet would run. */
export function escapeFormula(text: string, where: string, context: Context): string {
  if (!FORMULA.test(text) || NEGATIVE_NUMBER.test(text)) return text;
  context.count(`${where}: an apostrophe was put before text that would be a formula`);
  return `'${text}`;
}

/** Makes the cells of a column safe for a spreadsheet, after any other change to them. */
export function forSpreadsheet(name: string, respell: Respell | undefined, context: Context): Respell {
  const where = `column ${quoted(name)}`;
  return (batch, at) => {
    respell?.(batch, at);
    const start = batch.cells[at]!;
    const length = batch.cells[at + 1]! - start;
    const first = batch.bytes[start]!;
    if (LETTERS[first] || (isDigit(first) && first !== 0x30 && length <= EXCEL_DIGITS)) return;
    const text = batch.text(at)!;
    const safe = escapeFormula(text, where, context);
    if (safe !== text) batch.rewrite(at, safe);
    else if (NUMBER.test(text) && (/^0\d/.test(text) || significantDigits(text) > EXCEL_DIGITS))
      context.count(
        `${where}: Excel drops leading zeros and digits past the 15th, unless it imports the column as text`,
      );
  };
}

function significantDigits(number: string): number {
  return /[1-9](?:\d*[1-9])?/.exec(number.replace(/\D/g, ''))?.[0].length ?? 0;
}
