import { arrayText, type Elements, parseArray } from '../../core/array-literal.js';
import type { CellCheck } from '../../core/checks/cell-check.js';
import { CheckKind } from '../../core/kernel-codes.js';
import { isNumber, type TypeName } from '../../core/types.js';

const OPEN_BRACE = 0x7b;

/** PostgreSQL's limit. */
const MAX_DIMENSIONS = 6;

const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{},]|[^\s",[\]{}]+/gs;
const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?$/i;

/** Any text but a JSON array is left for the server to read as a literal, unless it is known to be JSON. */
export function jsonAsArray(elementType: TypeName, isJson: boolean): CellCheck {
  return {
    kernel: isJson ? undefined : { kind: CheckKind.Braced },
    isCanonical: (bytes, start) => !isJson && bytes[start] === OPEN_BRACE,
    repair(batch, at) {
      const text = batch.text(at)!;
      if (!isJsonArray(text)) return isJson ? 'is not a JSON array' : undefined;
      const elements = elementsOf(text, elementType === 'JSON', 1);
      const literal = elements && arrayText(elements);
      if (literal === undefined) return 'is nested in a way that an array column cannot hold';
      if (!literal.isWellFormed()) return 'has half of a surrogate pair, which is not a character';
      batch.rewrite(at, literal);
      return undefined;
    },
  };
}

function isJsonArray(text: string): boolean {
  try {
    return Array.isArray(JSON.parse(text));
  } catch {
    return false;
  }
}

/** Numbers and objects keep their own text, which parsing would round. */
function elementsOf(json: string, holdsJson: boolean, dimension: number): Elements | undefined {
  const elements: Elements = [];
  for (const item of itemsOf(json)) {
    if (item === 'null') elements.push(null);
    else if (holdsJson) elements.push(item);
    else if (item.startsWith('[')) {
      const inner = dimension < MAX_DIMENSIONS ? elementsOf(item, false, dimension + 1) : undefined;
      if (!inner?.length) return undefined;
      elements.push(inner);
    } else elements.push(item.startsWith('"') ? (JSON.parse(item) as string) : item);
  }
  return elements;
}

function itemsOf(json: string): string[] {
  const items: string[] = [];
  let depth = 0;
  let start = 0;
  for (const { 0: token, index } of json.matchAll(JSON_TOKEN)) {
    if (depth === 1 && (token === ',' || token === ']')) items.push(json.slice(start, index).trim());
    if (token === '[' || token === '{') depth++;
    else if (token === ']' || token === '}') depth--;
    if (depth === 1 && (token === ',' || token === '[')) start = index + 1;
  }
  return items[0] === '' ? [] : items;
}

/** Gives what PostgreSQL's own `to_json` would. */
export function arrayAsJson(elementType: TypeName): CellCheck {
  function jsonOf(element: Elements[number]): string {
    if (element === null) return 'null';
    if (typeof element !== 'string') return `[${element.map(jsonOf).join(',')}]`;
    if (elementType === 'BOOLEAN') return String(element === 't');
    const isBare = elementType === 'JSON' || (isNumber(elementType) && JSON_NUMBER.test(element));
    return isBare ? element : JSON.stringify(element);
  }

  return {
    isCanonical: () => false,
    repair(batch, at) {
      const elements = parseArray(batch.text(at)!);
      if (!elements) return 'has bounds that do not start at 1, which a JSON array cannot hold';
      batch.rewrite(at, jsonOf(elements));
      return undefined;
    },
  };
}
