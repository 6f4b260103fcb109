import type { TypeName } from '../../core/types.js';
import { tokenize } from './lexer.js';
import type {
  Attribute,
  AttributeValue,
  Definition,
  Fold,
  Member,
  Name,
  Part,
  Rename,
  Term,
  Type,
} from './syntax.js';
import { Tokens } from './tokens.js';

export function parseDmdl(source: string, file: string): Definition[] {
  const tokens = new Tokens(tokenize(source, file));
  const definitions = [];
  while (tokens.peek().kind !== 'end') {
    definitions.push(definition(tokens));
    tokens.expect(';');
  }
  return definitions;
}

function definition(tokens: Tokens): Definition {
  const attributes = leadingAttributes(tokens);
  const first = tokens.name();
  // The keywords are legal names too.
  const isKeyword = /^(?:projective|joined|summarized)$/.test(first.text) && !tokens.sees('=');
  const kind = isKeyword ? (first.text as Definition['kind']) : 'record';
  const name = isKeyword ? tokens.name() : first;
  tokens.expect('=');
  const sum = <Item>(item: (tokens: Tokens) => Item): Item[] => tokens.separated('+', () => item(tokens));
  if (kind === 'joined') return { kind, name, attributes, terms: sum(side) };
  if (kind === 'summarized') return { kind, name, attributes, terms: sum(summary) };
  return { kind, name, attributes, parts: sum(part) };
}

function part(tokens: Tokens): Part {
  return tokens.sees('{') ? { members: tokens.block(() => member(tokens)) } : tokens.name();
}

function member(tokens: Tokens): Member {
  const attributes = leadingAttributes(tokens);
  const name = tokens.name();
  if (!tokens.sees(':') && !tokens.sees('=')) tokens.fail('":" and a type');
  return {
    name,
    attributes,
    type: tokens.skips(':') ? type(tokens) : undefined,
    body: tokens.skips('=') ? value(tokens) : undefined,
  };
}

function type(tokens: Tokens): Type {
  const { kind, at } = tokens.peek();
  if (kind === 'type') return { kind: 'basic', name: tokens.next().text as TypeName, at };
  if (kind === 'name') return { kind: 'model', name: tokens.next().text, at };
  if (!tokens.skips('{')) tokens.fail('a type');
  const shape = tokens.skips(':') ? 'map' : 'list';
  const element = tokens.nested(() => type(tokens));
  tokens.expect('}');
  return { kind: shape, element, at };
}

function side(tokens: Tokens): Term<Rename> {
  const model = tokens.name();
  const mappings = tokens.skips('->') ? tokens.block(() => rename(tokens)) : undefined;
  return { model, mappings, keys: keys(tokens) };
}

function rename(tokens: Tokens): Rename {
  const attributes = leadingAttributes(tokens);
  const from = tokens.name();
  tokens.expect('->');
  return { attributes, from, name: tokens.name() };
}

function summary(tokens: Tokens): Term<Fold> {
  const model = tokens.name();
  tokens.expect('=>');
  return { model, mappings: tokens.block(() => fold(tokens)), keys: keys(tokens) };
}

function fold(tokens: Tokens): Fold {
  const attributes = leadingAttributes(tokens);
  const aggregate = tokens.dottedName();
  const from = tokens.name();
  if (!tokens.skips('=>')) tokens.expect('->');
  return { attributes, aggregate, from, name: tokens.name() };
}

function keys(tokens: Tokens): Name[] {
  return tokens.skips('%') ? tokens.separated(',', () => tokens.name()) : [];
}

/** Skips the description, and returns the attributes. */
function leadingAttributes(tokens: Tokens): Attribute[] {
  if (tokens.peek().kind === 'string') tokens.next();
  const attributes = [];
  while (tokens.skips('@')) {
    const name = tokens.dottedName();
    const elements = tokens.skips('(') ? tokens.listedUpTo(')', () => assignment(tokens)) : [];
    attributes.push({ name, elements });
  }
  return attributes;
}

function assignment(tokens: Tokens): Attribute['elements'][number] {
  const name = tokens.name();
  tokens.expect('=');
  return { name, value: value(tokens) };
}

function value(tokens: Tokens): AttributeValue {
  const { kind, at } = tokens.peek();
  if (kind === 'name') return { ...tokens.dottedName(), kind };
  if (!tokens.skips('{')) return literal(tokens);
  if (tokens.skips(':')) {
    tokens.expect('}');
    return { kind: 'map', items: [], at };
  }
  const isMap = !tokens.sees('{') && !tokens.sees('}') && tokens.sees(':', 1);
  const item = (): AttributeValue[] => {
    if (!isMap) return [value(tokens)];
    const key = literal(tokens);
    tokens.expect(':');
    return [key, value(tokens)];
  };
  return {
    kind: isMap ? 'map' : 'list',
    items: tokens.nested(() => tokens.listedUpTo('}', item)).flat(),
    at,
  };
}

function literal(tokens: Tokens): AttributeValue {
  const { kind } = tokens.peek();
  const isLiteral = kind === 'string' || kind === 'integer' || kind === 'fraction' || kind === 'boolean';
  return isLiteral ? { ...tokens.next(), kind } : tokens.fail('a value');
}
