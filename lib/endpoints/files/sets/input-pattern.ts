import type { ListOptions } from '../../../core/contracts/file-store.js';
import { isWorkName } from '../../../core/contracts/temporary-names.js';
import { expandChoices } from './choices.js';
import { type Level, overlap } from './level.js';
import { checkedPattern } from './set-path.js';

const ANY_LEVELS = '**';

type Segment = typeof ANY_LEVELS | Level;

/** Direct I/O's patterns of input and deletion. Matching never backtracks, whatever the pattern. */
export class InputPattern implements ListOptions {
  readonly depth: number;
  private readonly choices: readonly (readonly Segment[])[];

  constructor(...patterns: readonly string[]) {
    this.choices = patterns.flatMap((pattern) => parse(pattern));
    this.depth = this.choices.reduce(
      (most, segments) => Math.max(most, segments.includes(ANY_LEVELS) ? Infinity : segments.length),
      0,
    );
  }

  matches(name: string): boolean {
    const levels = levelsOf(name);
    return levels !== undefined && this.mayMatch(levels);
  }

  /** Whether the pattern could match a path of this shape, or one of its parent folders. */
  mayCover(levels: readonly Level[]): boolean {
    return levels.some((_level, at) => this.mayMatch(levels.slice(0, at + 1)));
  }

  readonly enters = (name: string): boolean => {
    const levels = levelsOf(name);
    return (
      levels !== undefined &&
      this.choices.some((segments) => [...follow(segments, levels)].some((at) => at < segments.length))
    );
  };

  private mayMatch(levels: readonly Level[]): boolean {
    return this.choices.some((segments) => follow(segments, levels).has(segments.length));
  }
}

/** Splits a path. Returns undefined for a temporary file or staging folder, which no pattern matches. */
function levelsOf(name: string): Level[] | undefined {
  const names = name.split('/');
  return names.some(isWorkName) ? undefined : names.map((each) => [each]);
}

function parse(pattern: string): Segment[][] {
  const refusal = checkedPattern(pattern, 'in');
  // Every second part is the inside of a choice.
  const parts = pattern.split(/\{([^{}]*)\}/).map((part, index) => {
    const isChoice = index % 2 === 1;
    if (isChoice && part.includes('*')) throw refusal('has a * inside a choice');
    if (!isChoice && /[{}]/.test(part)) throw refusal('has an unmatched brace, or a choice in a choice');
    return isChoice ? part.split('|') : [part];
  });
  return expandChoices(parts, refusal).map((path) =>
    path
      .split('/')
      .filter((segment) => segment !== '' && segment !== '.')
      .filter((segment, at, all) => segment !== ANY_LEVELS || all[at - 1] !== ANY_LEVELS)
      .map((segment) => {
        if (segment === '..') throw refusal('leaves its base path');
        if (segment === ANY_LEVELS) return ANY_LEVELS;
        if (segment.includes(ANY_LEVELS))
          throw refusal('has a ** that is not a whole path segment, as in **/*.csv');
        return segment.split('*');
      }),
  );
}

/** Matches a path against the segments, and returns every segment index that it can reach. */
function follow(segments: readonly Segment[], levels: readonly Level[]): Set<number> {
  const skipping = (positions: Set<number>): Set<number> => {
    for (const at of positions) if (segments[at] === ANY_LEVELS) positions.add(at + 1);
    return positions;
  };
  let positions = skipping(new Set([0]));
  for (const level of levels) {
    const next = new Set<number>();
    for (const at of positions) {
      const segment = segments[at];
      if (segment === ANY_LEVELS) next.add(at);
      else if (segment && overlap(segment, level)) next.add(at + 1);
    }
    if (next.size === 0) return next;
    positions = skipping(next);
  }
  return positions;
}
