import { quoted } from '../../core/errors.js';
import { dmdlError, type Position } from './position.js';
import type { LiteralKind } from './syntax.js';

export interface Token {
  readonly kind: LiteralKind | 'name' | 'type' | 'symbol' | 'end';
  /** A string's text is its value. */
  readonly text: string;
  readonly at: Position;
}

/** Enough for a model with the maximum number of columns, each with several attributes. */
const MAX_TOKENS = 1_000_000;

const BASIC_TYPE = /^(?:BOOLEAN|BYTE|SHORT|INT|LONG|FLOAT|DOUBLE|DECIMAL|TEXT|DATE|DATETIME)$/;
const NAME = /^[a-z][a-z0-9_]*$/;
const STRAY_UNDERSCORE = /__|_$/;
const ESCAPES: Record<string, string> = { b: '\b', t: '\t', n: '\n', f: '\f', r: '\r', '\\': '\\', '"': '"' };

const BLANK = /\s+|(?:--|\/\/)[^\r\n]*/y;
const NUMBER = /\d+(?:\.\d*)?|\.\d+/y;
const WORD = /[\p{L}_][\p{L}\p{N}_]*/uy;
const SYMBOL = /->|=>|[=+;:{}(),.%@]/y;
const PLAIN_TEXT = /[^"\\]+/y;
const ESCAPE = /\\(?:[btnfr\\"]|u[\da-fA-F]{4}|0(?:[0-3][0-7]{2}|[0-7]{0,2}))/y;

/** The tokens of a file, of which the last is its end. */
export function tokenize(source: string, file: string): Token[] {
  let offset = 0;
  let line = 1;
  let lineStart = 0;
  const here = (): Position => ({ file, line, column: offset - lineStart + 1 });

  function advanceTo(end: number): void {
    for (; offset < end; offset++) {
      if (source[offset] !== '\n' && (source[offset] !== '\r' || source[offset + 1] === '\n')) continue;
      line++;
      lineStart = offset + 1;
    }
  }

  function take(pattern: RegExp): string | undefined {
    pattern.lastIndex = offset;
    const text = pattern.exec(source)?.[0];
    if (text !== undefined) advanceTo(offset + text.length);
    return text;
  }

  function skipBlockComment(): boolean {
    if (!source.startsWith('/*', offset)) return false;
    const end = source.indexOf('*/', offset + 2);
    if (end < 0) throw dmdlError(here(), 'this comment is never closed');
    advanceTo(end + 2);
    return true;
  }

  function string(at: Position): Token {
    let text = '';
    for (offset++; source[offset] !== '"';) {
      if (offset >= source.length) throw dmdlError(at, 'this string is never closed');
      const piece = take(PLAIN_TEXT) ?? unescaped(take(ESCAPE));
      if (piece === undefined)
        throw dmdlError(here(), `${source.slice(offset, offset + 2)} is not a valid escape`);
      text += piece;
    }
    offset++;
    return { kind: 'string', text, at };
  }

  function next(): Token {
    const at = here();
    if (source[offset] === '"') return string(at);
    let text;
    if ((text = take(NUMBER))) return number(text, at);
    if ((text = take(WORD))) return word(text, at);
    if ((text = take(SYMBOL))) return { kind: 'symbol', text, at };
    throw dmdlError(at, `${quoted(String.fromCodePoint(source.codePointAt(offset)!))} has no meaning here`);
  }

  const tokens: Token[] = [];
  while (offset < source.length) {
    if (take(BLANK) || skipBlockComment()) continue;
    if (tokens.length === MAX_TOKENS)
      throw dmdlError(here(), `a file has at most ${MAX_TOKENS} words and symbols`);
    tokens.push(next());
  }
  tokens.push({ kind: 'end', text: '', at: here() });
  return tokens;
}

function unescaped(escape: string | undefined): string | undefined {
  if (escape === undefined) return undefined;
  const letter = escape[1]!;
  if (letter === 'u') return String.fromCharCode(parseInt(escape.slice(2), 16));
  return ESCAPES[letter] ?? String.fromCharCode(parseInt(escape.slice(1), 8));
}

function number(text: string, at: Position): Token {
  if (/^0\d/.test(text)) throw dmdlError(at, `the number ${text} has a leading zero`);
  return { kind: text.includes('.') ? 'fraction' : 'integer', text, at };
}

function word(text: string, at: Position): Token {
  if (text === 'TRUE' || text === 'FALSE') return { kind: 'boolean', text, at };
  if (BASIC_TYPE.test(text)) return { kind: 'type', text, at };
  if (NAME.test(text) && !STRAY_UNDERSCORE.test(text)) return { kind: 'name', text, at };
  throw dmdlError(
    at,
    `${quoted(text)} is neither a type nor a name; a name is lower-case words joined by underscores`,
  );
}
