import { checkExpansion, lengthOf, expandChoices } from '../../endpoints/files/sets/choices.js';
import { checkPatternLength } from '../../endpoints/files/sets/set-path.js';
import { WindlassError } from '../../core/errors.js';

const MAX_DEPTH = 100;
const MAX_NAME_CHARACTERS = 1024;

/** An escaped character, a class, or any other character. */
const TOKEN = /\\.|\[[!^]?\]?(?:\\.|[^\]\\])*\]|./gsu;

/** A glob with no braces: the folder named by its literal prefix, and a pattern for each path segment below that. */
export interface Branch {
  readonly folder: string;
  readonly names: readonly RegExp[];
}

export function isGlob(text: string): boolean {
  return /[\\*?[{]/.test(text);
}

/** Reads Hadoop's syntax: `*`, `?`, `[a-z]`, `[^a]`, `[!a]`, `{a,b}` and a backslash before any character. */
export function branchesOf(glob: string): Branch[] {
  checkPatternLength(glob);
  const refusal = (reason: string): Error => new WindlassError('USAGE', `the glob ${glob} ${reason}`);
  const tokens = Array.from(glob.matchAll(TOKEN), ([token]) => {
    if (token === '[') throw refusal('has a [ that is not closed');
    if (token === '\\') throw refusal('ends in a backslash');
    return token;
  });
  let at = 0;

  function sequence(depth: number): string[] {
    const parts = [];
    let paths = 1;
    const enders = depth === 0 ? [] : [',', '}'];
    while (at < tokens.length && !enders.includes(tokens[at]!)) {
      const token = tokens[at++]!;
      parts.push(token === '{' ? alternatives(depth + 1) : [token]);
      checkExpansion((paths *= parts.at(-1)!.length), 0, refusal);
    }
    return expandChoices(parts, refusal);
  }

  function alternatives(depth: number): string[] {
    if (depth > MAX_DEPTH) throw refusal(`has braces more than ${MAX_DEPTH} deep`);
    const texts = [];
    let characters = 0;
    do {
      const more = sequence(depth);
      if (at === tokens.length) throw refusal('has a { that is not closed');
      checkExpansion(texts.push(...more), (characters += lengthOf(more)), refusal);
    } while (tokens[at++] === ',');
    return texts;
  }

  const tests = new Map<string, RegExp>();
  function testOf(name: string): RegExp {
    try {
      return tests.get(name) ?? tests.set(name, regExpOf(name)).get(name)!;
    } catch {
      throw refusal('has a range that is out of order');
    }
  }

  return sequence(0).map((text) => {
    const names = text.split('/');
    if (names.some(({ length }) => length > MAX_NAME_CHARACTERS))
      throw refusal(`has a name of more than ${MAX_NAME_CHARACTERS} characters`);
    const firstWild = names.findIndex((name) => name.match(TOKEN)?.some((token) => /^[*?[]/.test(token)));
    const plain = names.splice(0, firstWild < 0 ? names.length - 1 : firstWild);
    return {
      folder: plain.map((name) => `${name.replace(/\\(.)/gs, '$1')}/`).join(''),
      names: names.filter(Boolean).map(testOf),
    };
  });
}

function regExpOf(name: string): RegExp {
  const [first, ...pieces] = name
    .replace(TOKEN, (token) => {
      if (token === '*') return token;
      if (token === '?') return '.';
      const [, negation, members] = /^\[([!^]?)(.+)\]$/s.exec(token) ?? [];
      if (members === undefined) return literal(token);
      return `[${negation ? '^' : ''}${members.replace(/\\.|[^-]/gsu, literal)}]`;
    })
    .split(/\*+/);
  // The first match of each piece is enough, and a lookahead is atomic, so the expression cannot backtrack.
  const rest = pieces.map((piece, at) =>
    at < pieces.length - 1 ? `(?=(.*?${piece}))\\${at + 1}` : `.*${piece}`,
  );
  return new RegExp(`^${first}${rest.join('')}$`, 'su');
}

function literal(token: string): string {
  return `\\u{${token
    .replace(/^\\(?=.)/s, '')
    .codePointAt(0)!
    .toString(16)}}`;
}
