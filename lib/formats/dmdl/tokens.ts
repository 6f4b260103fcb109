import { quoted } from '../../core/errors.js';
import type { Token } from './lexer.js';
import { dmdlError } from './position.js';
import type { Name } from './syntax.js';

/** Bounds the recursion of the parser and of the resolver. */
export const MAX_DEPTH = 100;

/** A parser's cursor. */
export class Tokens {
  private index = 0;
  private depth = 0;

  constructor(private readonly tokens: readonly Token[]) {}

  peek(ahead = 0): Token {
    return this.tokens[this.index + ahead] ?? this.tokens.at(-1)!;
  }

  next(): Token {
    return this.tokens[this.index++]!;
  }

  sees(symbol: string, ahead = 0): boolean {
    const { kind, text } = this.peek(ahead);
    return kind === 'symbol' && text === symbol;
  }

  skips(symbol: string): boolean {
    const seen = this.sees(symbol);
    if (seen) this.index++;
    return seen;
  }

  expect(symbol: string): void {
    if (!this.skips(symbol)) this.fail(quoted(symbol));
  }

  name(): Name {
    return this.peek().kind === 'name' ? this.next() : this.fail('a name');
  }

  dottedName(): Name {
    const names = this.separated('.', () => this.name());
    return { text: names.map(({ text }) => text).join('.'), at: names[0]!.at };
  }

  /** One item or more. */
  separated<Item>(separator: string, item: () => Item): Item[] {
    const items = [item()];
    while (this.skips(separator)) items.push(item());
    return items;
  }

  /** Any number of items and the closing symbol. A comma may follow the last item. */
  listedUpTo<Item>(closing: string, item: () => Item): Item[] {
    const items = [];
    while (!this.skips(closing)) {
      items.push(item());
      if (!this.sees(closing) && !this.skips(',')) this.fail(`"," or ${quoted(closing)}`);
    }
    return items;
  }

  /** One statement or more, in braces. */
  block<Item>(statement: () => Item): Item[] {
    const items = [];
    this.expect('{');
    do {
      items.push(statement());
      this.expect(';');
    } while (!this.skips('}'));
    return items;
  }

  nested<Result>(parse: () => Result): Result {
    if (++this.depth > MAX_DEPTH) throw dmdlError(this.peek().at, `braces nest more than ${MAX_DEPTH} deep`);
    const result = parse();
    this.depth--;
    return result;
  }

  fail(expected: string): never {
    const { kind, text, at } = this.peek();
    const found = kind === 'end' ? 'the end of the file' : kind === 'string' ? 'a string' : quoted(text);
    throw dmdlError(at, `expected ${expected}, but found ${found}`);
  }
}
