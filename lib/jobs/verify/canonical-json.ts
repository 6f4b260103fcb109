import { decimalText, parseDecimal, withoutTrailingZeros } from '../../core/numbers.js';

/** A number with a larger exponent keeps it, since its digits could be many. */
const PLAIN_EXPONENT = 30;

/** The text is valid JSON, so anything between these tokens can be ignored. A string is matched by its opening quote. */
const TOKEN = /["[\]{}]|[^\s",:[\]{}]+/g;

/**
 * One spelling for all the texts of a JSON value: no spaces, sorted keys, the last of a repeated key, and numbers
 * with every digit that counts. Text that is not JSON is returned as it is.
 */
export function canonicalJson(text: string): string {
  try {
    JSON.parse(text);
  } catch {
    return text;
  }
  // Each open array has its items so far, and each open object its keys and values in turn.
  const open: string[][] = [[]];
  TOKEN.lastIndex = 0;
  for (let match; (match = TOKEN.exec(text));) {
    const [token] = match;
    if (token === '[' || token === '{') {
      open.push([]);
      continue;
    }
    let value;
    if (token === ']') value = `[${open.pop()!.join(',')}]`;
    else if (token === '}') value = objectText(open.pop()!);
    else if (token === '"')
      value = stringText(text.slice(match.index, (TOKEN.lastIndex = endOfString(text, match.index))));
    else value = wordText(token);
    open.at(-1)!.push(value);
  }
  return open[0]![0]!;
}

function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at + 1;
}

function stringText(token: string): string {
  return token.includes('\\') ? JSON.stringify(JSON.parse(token)) : token;
}

function objectText(parts: readonly string[]): string {
  const members = new Map<string, string>();
  for (let at = 0; at < parts.length; at += 2) members.set(parts[at]!, parts[at + 1]!);
  return `{${[...members.keys()]
    .toSorted()
    .map((key) => `${key}:${members.get(key)}`)
    .join(',')}}`;
}

function wordText(token: string): string {
  const parsed = parseDecimal(token);
  if (!parsed || !Number.isSafeInteger(parsed.exponent)) return token;
  const number = withoutTrailingZeros(parsed);
  if (Math.abs(number.exponent) <= PLAIN_EXPONENT) return decimalText(number);
  return `${number.negative ? '-' : ''}${number.digits}e${number.exponent}`;
}
