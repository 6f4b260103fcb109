import { SOURCE_OPTIONS, TARGET_OPTIONS } from '../../core/options/definitions.js';
import type { Endpoint } from '../../endpoints/endpoint.js';
import { sourceOptionsOf, targetOptionsOf } from '../../endpoints/open.js';
import type { Input } from '../../engine/read-only.js';

const READ_OPTIONS = new Set(Object.values(SOURCE_OPTIONS).flatMap((set) => Object.keys(set)));
const WRITE_OPTIONS = new Set(Object.values(TARGET_OPTIONS).flatMap((set) => Object.keys(set)));

/** What varies in a pattern of output: `{column}`, `{column:format}` or `[0..9]`. An argument is left to be refused. */
const PLACEHOLDER = /(?<!\$)\{[^{}|]*\}|\[\d+\.{2,3}\d+(?::[^\]]*)?\]/g;

/** Turns the target of a copy, with the options that wrote it, into a source of what was written. */
export function readBack({ endpoint, options: given, model }: Input): Input {
  const entries = Object.entries(given);
  targetOptionsOf(endpoint, Object.fromEntries(entries.filter((entry) => isForWriting(entry))));
  const options = sourceOptionsOf(endpoint, {
    ...endpoint.in,
    ...Object.fromEntries(entries.filter((entry) => !isForWriting(entry))),
  });
  const { resourcePattern, literal } = options;
  if (resourcePattern !== undefined)
    return { endpoint, options: { ...options, resourcePattern: asInputPattern(resourcePattern) }, model };
  return { endpoint: literal ? endpoint : withInputPattern(endpoint), options, model };
}

function isForWriting([name, value]: [string, unknown]): boolean {
  return (WRITE_OPTIONS.has(name) && !READ_OPTIONS.has(name)) || (name === 'method' && value === 'insert');
}

function withInputPattern(endpoint: Endpoint): Endpoint {
  if (endpoint.kind !== 'file') return endpoint;
  const { path, baseLength = 0 } = endpoint;
  return { ...endpoint, path: path.slice(0, baseLength) + asInputPattern(path.slice(baseLength)) };
}

/** A date's format may make folders. */
function asInputPattern(pattern: string): string {
  if (pattern.search(PLACEHOLDER) < 0) return pattern;
  return pattern
    .replace(PLACEHOLDER, (placeholder) => placeholder.replace(/[^/]+/g, '\0'))
    .replace(/\*?\0[\0*]*/g, '*');
}
