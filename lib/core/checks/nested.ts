import { BACKSLASH, COMMA, digitsValue, MINUS, PLUS, QUOTE, skipDigits } from '../ascii.js';
import { singleRow } from '../batch.js';
import { quoted } from '../errors.js';
import type { Nesting } from '../nesting.js';
import type { Limits, TargetColumn } from '../target-column.js';
import type { CellCheck, Rules } from './cell-check.js';
import { checkFor } from './check-for.js';

// PostgreSQL's literals of arrays, ranges and records. Only their items are rewritten: what is not such a literal is
// left for the server to refuse.

/** Returns an item's canonical text or null, or throws a Refusal. */
type Rewrite = (text: string) => string | null;

type IsCanonical = CellCheck['isCanonical'];

class Refusal extends Error {}

const SERVER_LIMITS: Limits = { extended: true, timeRange: [0, 86_400] };

const MAX_OFFSET_HOURS = 15;

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const ARRAY_ITEM = new RegExp(String.raw`^\s*\[[^{]*|(?<item>(?:${QUOTED}|\\.|[^{},"\\])+)`, 'gs');
const FIELD = new RegExp(String.raw`((?:${QUOTED}|\\.|[^,"\\])*)(,|$)`, 'gs');
const RANGE = new RegExp(String.raw`[[(](?:${QUOTED}|\\.|[^\])"\\])*[\])]`, 'gs');
const BRACKETED = /^(\s*[[(])(.*)([\])]\s*)$/s;

/** Checks each item inside a cell as if it were in a column of its own type. */
export function nestedCheck(nesting: Nesting, rules: Rules): CellCheck {
  const rewrite = rewriterOf(nesting, rules);
  return {
    isCanonical: plainLiteralTest(nesting, rules),
    repair(batch, at) {
      const text = batch.text(at)!;
      try {
        const rewritten = rewrite(text);
        if (rewritten !== text) batch.rewrite(at, rewritten);
        return undefined;
      } catch (error) {
        if (error instanceof Refusal) return error.message;
        throw error;
      }
    },
  };
}

/** Recognises an array or range whose items the server reads rightly as they are, such as any that it printed. */
function plainLiteralTest(nesting: Nesting, rules: Rules): IsCanonical {
  if (nesting.kind === 'value' || nesting.kind === 'record' || nesting.of.kind !== 'value')
    return () => false;
  // Under a date pattern, text that looks like ISO may mean something else.
  if (rules.spelling?.date ?? rules.spelling?.datetime) return () => false;
  const isItem = itemTest({ ...nesting.of.column, ...SERVER_LIMITS }, { ...rules, spelling: undefined });
  const [openings, closings] = nesting.kind === 'array' ? ['{', '}'] : ['[(', '])'];
  return (bytes, start, end) => {
    const last = end - 1;
    if (last <= start || !openings.includes(String.fromCharCode(bytes[start]!))) return false;
    if (!closings.includes(String.fromCharCode(bytes[last]!))) return false;
    for (let from = start + 1, to = from; from < last; from = ++to) {
      let marks = 0;
      for (; to < last && bytes[to] !== COMMA; to++)
        if (bytes[to] === QUOTE || bytes[to] === BACKSLASH) marks++;
      const quotes = Number(to - from > 2 && bytes[from] === QUOTE && bytes[to - 1] === QUOTE);
      if (marks > 2 * quotes || (to > from && !isItem(bytes, from + quotes, to - quotes))) return false;
    }
    return true;
  };
}

function itemTest(column: TargetColumn, rules: Rules): IsCanonical {
  const { isCanonical } = checkFor(column, rules)!;
  if (column.type !== 'TIMESTAMPTZ') return isCanonical;
  const isLocalTime = checkFor({ ...column, type: 'DATETIME' }, rules)!.isCanonical;
  return (bytes, start, end) => {
    const sign = end - '+00'.length;
    if (bytes[sign] !== PLUS && bytes[sign] !== MINUS) return isCanonical(bytes, start, end);
    return (
      skipDigits(bytes, sign + 1, end) === end &&
      digitsValue(bytes, sign + 1, end) <= MAX_OFFSET_HOURS &&
      isLocalTime(bytes, start, sign)
    );
  };
}

function rewriterOf(nesting: Nesting, rules: Rules): Rewrite {
  if (nesting.kind === 'value') return valueRewriter({ ...nesting.column, ...SERVER_LIMITS }, rules);
  if (nesting.kind === 'record')
    return fieldsRewriter(nesting.fields.map((field) => (field ? rewriterOf(field, rules) : undefined)));
  const inner = rewriterOf(nesting.of, rules);
  if (nesting.kind === 'array') return arrayRewriter(inner);
  if (nesting.kind === 'multirange') return (text) => text.replace(RANGE, (range) => inner(range)!);
  const bound: Rewrite = (text) => {
    const rewritten = inner(text);
    if (rewritten === null)
      throw new Refusal(
        `has the bound ${quoted(text)}, which cannot become NULL without making the range unbounded`,
      );
    return rewritten;
  };
  return fieldsRewriter([bound, bound]);
}

function arrayRewriter(rewrite: Rewrite): Rewrite {
  return (text) =>
    text.replace(ARRAY_ITEM, (whole, item: string | undefined) => {
      if (item === undefined || /^\s*(?:null\s*)?$/i.test(item)) return whole;
      const given = unquote(item.trim());
      const rewritten = rewrite(given);
      return rewritten === given ? whole : (quote(rewritten) ?? 'NULL');
    });
}

/** For the fields of a record or the bounds of a range. An empty one is NULL, or no bound. */
function fieldsRewriter(rewrites: readonly (Rewrite | undefined)[]): Rewrite {
  return (text) =>
    text.replace(BRACKETED, (_, opening: string, inside: string, closing: string) => {
      let index = 0;
      const fields = inside.replace(FIELD, (whole, field: string, comma: string) => {
        const rewrite = rewrites[index++];
        return rewrite && field !== '' ? (quote(rewrite(unquote(field))) ?? '') + comma : whole;
      });
      return opening + fields + closing;
    });
}

function unquote(item: string): string {
  let isQuoted = false;
  return item.replace(/\\(.)|""?/gs, (mark, escaped: string | undefined) => {
    if (mark === '"') isQuoted = !isQuoted;
    return escaped ?? (mark === '""' && isQuoted ? '"' : '');
  });
}

function quote(item: string | null): string | undefined {
  if (item === null) return undefined;
  return /^[\w.:+-]+$/.test(item) ? item : `"${item.replace(/["\\]/g, String.raw`\$&`)}"`;
}

/** Tries the file's date pattern first, then ISO, because Windlass writes such literals to any file in ISO. */
function valueRewriter(targetColumn: TargetColumn, rules: Rules): Rewrite {
  const { date, datetime } = rules.spelling ?? {};
  const checks = [checkFor(targetColumn, { ...rules, spelling: rules.spelling && { date, datetime } })!];
  if (date ?? datetime) checks.push(checkFor(targetColumn, { ...rules, spelling: undefined })!);
  const cell = singleRow();
  return (text) => {
    cell.used = 0;
    cell.rewrite(0, text);
    let reason: string | undefined;
    for (const check of checks) {
      if (check.isCanonical(cell.bytes, 0, cell.cells[1]!)) return text;
      const refusal = check.repair(cell, 0);
      if (refusal === undefined) return cell.text(0);
      reason ??= refusal;
    }
    throw new Refusal(`holds ${quoted(text)}, which ${reason}`);
  };
}
