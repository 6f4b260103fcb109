import { standardSql } from '../../../lib/core/contracts/sql.js';
import type { Table } from '../../../lib/core/contracts/table.js';
import { parseDecimal } from '../../../lib/core/numbers.js';
import { isNumber } from '../../../lib/core/types.js';
import { ordinalSql } from './ordering.js';
import { type Token, tokensOf } from './tokens.js';

/**
 * A whole comparison in a condition's outline, which has a letter for each term: `d` a decimal column that is text,
 * `n` another number, `=` a comparison, `!` NOT, `&` AND, `b` BETWEEN, `i` IN and `|` a word that parts conditions.
 */
const COMPARISON = /(?<=^|[(|&!])[dn](?:=[dn]|!?b[dn]&[dn]|!?i\([dn](?:,[dn])*\))(?=$|[)|&])/g;

const LETTERS = new Map([
  ...['=', '==', '<>', '!=', '<', '<=', '>', '>='].map((sign) => [sign, '='] as const),
  ...['or', 'when', 'then', 'order', 'limit'].map((word) => [word, '|'] as const),
  ...['(', ')', ','].map((sign) => [sign, sign] as const),
  ...Object.entries({ not: '!', and: '&', between: 'b', in: 'i' }),
]);

interface Term extends Token {
  readonly letter: string;
}

/** SQLite would compare a DECIMAL_TEXT column with a number as text, by which 9.99 is more than 20. */
export function comparingByValue(where: string, table: Table): string {
  const terms = termsOf(where, table);
  const outline = terms.map(({ letter }) => letter).join('');
  const operands = [...outline.matchAll(COMPARISON)]
    // The AND of a BETWEEN starts no comparison.
    .filter(({ 0: letters, index }) => letters.includes('d') && !/b[^&]*&$/.test(outline.slice(0, index)))
    .flatMap(({ 0: letters, index }) => terms.slice(index, index + letters.length))
    .filter(({ letter }) => letter === 'd' || letter === 'n');
  return operands.reduceRight((sql, { text, start, end }) => {
    const value = parseDecimal(text) ? standardSql.literal(text) : text;
    return `${sql.slice(0, start)} ${ordinalSql('number', value)} ${sql.slice(end)}`;
  }, where);
}

function termsOf(where: string, { columns }: Table): Term[] {
  function letterOf(text: string): string {
    if (parseDecimal(text.replace(/^'(.*)'$/, '$1'))) return 'n';
    const name = unquoted(text).toLowerCase();
    const column = columns.find((each) => each.name.toLowerCase() === name);
    const word = LETTERS.get(text.toLowerCase());
    if (word !== undefined || !column || !isNumber(column.type)) return word ?? '?';
    return column.type === 'DECIMAL' && column.storage === 'text' ? 'd' : 'n';
  }

  const terms: Term[] = [];
  for (const token of tokensOf(where)) {
    const last = terms.at(-1);
    const isSigned = /^[+-]$/.test(last?.text ?? '') && /^[\d.]+/.test(token.text) && token.text !== '.';
    const isQualified = last?.text === '.' && terms.length > 1;
    // A sign or a table's name is a part of the term that follows.
    const before = terms.splice(terms.length - (isSigned ? 1 : isQualified ? 2 : 0));
    const text = before.map((term) => term.text).join('') + token.text;
    terms.push({
      text,
      start: before[0]?.start ?? token.start,
      end: token.end,
      letter: letterOf(token.text),
    });
  }
  return terms;
}

function unquoted(name: string): string {
  const quote = name[0]!;
  return '"`['.includes(quote) ? name.slice(1, -1).replaceAll(quote + quote, quote) : name;
}
