import { quoted, WindlassError } from '../core/errors.js';
import type { Warn } from './section.js';

const PAIR = /(?:\\.?|[^\\,])+/gs;
const KEY_AND_VALUE = /^((?:\\.|[^\\=])+)=((?:\\.|\\$|[^\\=])*)$/s;

/**
 * Reads `k1=v1,k2=v2`, where a backslash makes the next character ordinary. A malformed pair is refused, since a
 * default would silently take its place.
 */
export function parseBatchArguments(text: string, warn: Warn): Record<string, string> {
  const values = new Map<string, string>();
  for (const [index, pair] of (text.match(PAIR) ?? []).entries()) {
    const [key, value] = KEY_AND_VALUE.exec(pair)?.slice(1).map(unescaped) ?? [];
    if (key === undefined || value === undefined) {
      const message = `batch argument ${index + 1} must be written KEY=VALUE, with a backslash before any other = or comma`;
      throw new WindlassError('USAGE', message);
    }
    if (!values.has(key)) values.set(key, value);
    else if (values.get(key) !== value)
      warn(`the batch argument ${quoted(key)} is given twice; the first counts`);
  }
  return Object.fromEntries(values);
}

function unescaped(text: string): string {
  return text.replace(/\\(.)/gs, '$1');
}
