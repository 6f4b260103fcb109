import type { Dialect } from '../../core/contracts/dialect.js';

/** One statement of a user's script, without the comments around it. */
export interface Statement {
  readonly sql: string;
  /** The same text with its comments blanked, and its strings and quoted names filled with question marks. */
  readonly outline: string;
}

const ROUTINE = /^\s*create\b[^;(]*?\b(?:trigger|function|procedure|event)\b/i;
const TOKEN = /[;()]|(?<![.\w$@])(?:begin|case|end(?:\s+(?:case|if|loop|while|repeat|for))?)(?![\w$])/gi;

export function splitStatements(script: string, { quotedOrComment }: Dialect): Statement[] {
  const outline = script.replace(new RegExp(quotedOrComment, 'gs'), (text) =>
    (/^(?:--|#|\/\*(?!M?!))/.test(text) ? ' ' : '?').repeat(text.length),
  );
  const statements: Statement[] = [];
  for (let start = 0, end; start < outline.length; start = end + 1) {
    end = start + firstStatementLength(outline.slice(start));
    const text = outline.slice(start, end).trimEnd();
    const lead = text.search(/\S/);
    if (lead >= 0)
      statements.push({ sql: script.slice(start + lead, start + text.length), outline: text.slice(lead) });
  }
  return statements;
}

/** A semicolon ends nothing in brackets, or in the body of a trigger or function. */
function firstStatementLength(outline: string): number {
  const isRoutine = ROUTINE.test(outline);
  let depth = 0;
  for (const { 0: token, index } of outline.matchAll(TOKEN)) {
    if (token === ';' && depth <= 0) return index;
    if (token === '(' || (isRoutine && /^(?:begin|case)$/i.test(token))) depth++;
    if (token === ')' || (isRoutine && /^end(?:\s+case)?$/i.test(token))) depth--;
  }
  return outline.length;
}
