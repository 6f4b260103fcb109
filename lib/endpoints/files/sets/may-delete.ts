import { posix } from 'node:path';
import type { Written } from '../file-endpoint.js';
import { InputPattern } from './input-pattern.js';
import { type Level, overlap } from './level.js';
import { OutputPattern } from './output-pattern.js';
import { setPathOf, splitBefore } from './set-path.js';

/** Whether a target's delete patterns could match a file that `other` writes. Paths are compared as spelled. */
export function mayDelete(target: Written, other: Written): boolean {
  const { deletePatterns } = target.out ?? {};
  if (!deletePatterns || target.root !== other.root || other.path === '') return false;
  const { base } = levelsOf(target);
  const written = Object.values(levelsOf(other)).flat();
  return (
    base.every((level, at) => at < written.length && overlap(level, written[at]!)) &&
    new InputPattern(...[deletePatterns].flat()).mayCover(written.slice(base.length))
  );
}

function levelsOf(endpoint: Written): Record<'base' | 'below', Level[]> {
  const set = setPathOf(endpoint, endpoint.out ?? {}, 'target');
  const { base, pattern } = set ?? splitBefore(endpoint.path, endpoint.path.length);
  return {
    base: posix
      .resolve(base)
      .split('/')
      .filter((name) => name !== '')
      .map((name) => [name]),
    below: set ? new OutputPattern(pattern).levels : [[pattern]],
  };
}
