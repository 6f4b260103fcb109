import type { ListedTable } from '../../core/contracts/database.js';
import { quoted, WindlassError } from '../../core/errors.js';
import { advice, spelled } from '../../core/options/advice.js';
import type { Endpoint } from '../../endpoints/endpoint.js';

/** A location whose table's name has `*` in it. */
export interface TablePattern {
  readonly schema: string | undefined;
  /** The text before, between and after the stars. */
  readonly pieces: readonly string[];
}

/** A part of a name in double quotes, which is never a pattern. */
const QUOTED_PART = /(?<=^|\.) *"(?:[^"]|"")*" *(?=\.|$)/g;

export function tablePatternOf(endpoint: Endpoint): TablePattern | undefined {
  if (endpoint.kind !== 'table' || !endpoint.table) return undefined;
  const bare = endpoint.fragment.replace(QUOTED_PART, '');
  if (!bare.includes('*')) return undefined;
  if (/\*.*\./s.test(bare)) {
    const message = `${endpoint.label}: * stands only for tables, of one schema; put a name that has a * in double quotes`;
    throw new WindlassError('USAGE', message);
  }
  return { schema: endpoint.table.schema, pieces: endpoint.table.name.split('*') };
}

export interface MatchedTable {
  readonly name: string;
  /** Tables that inherit from it are copied by themselves, so their rows are left out of its copy. */
  readonly isOwnRowsOnly: boolean;
}

/** The tables that match, each after those that it points at. A partition is left to its parent, if that matches.
 * Unless the user has chosen by `childTables`, it refuses where the rows of an inheriting table would be in no copy. */
export function matchingTables(
  all: readonly ListedTable[],
  { pieces }: TablePattern,
  isChoiceMade: boolean,
): MatchedTable[] {
  const byName = new Map(all.map((table) => [table.name, table]));
  const matched = new Set(all.map(({ name }) => name).filter((name) => matches(name, pieces)));
  const ancestorsOf = (name: string): string[] =>
    (byName.get(name)?.partOf ?? []).flatMap((parent) => [parent, ...ancestorsOf(parent)]);

  const chosen = [...matched]
    .filter(
      (name) => byName.get(name)!.isChildTable || !ancestorsOf(name).some((parent) => matched.has(parent)),
    )
    .toSorted();
  const inherited = new Set(chosen.flatMap(ancestorsOf).filter((name) => matched.has(name)));
  for (const { name, childrenElsewhere = [] } of isChoiceMade ? [] : all) {
    const owners = (matched.has(name) ? [name] : ancestorsOf(name)).filter((each) => matched.has(each));
    const [unmatched] = matched.has(name) ? childrenElsewhere : [name];
    if (unmatched === undefined || owners.length === 0 || !owners.every((each) => inherited.has(each)))
      continue;
    const message = `${quoted(unmatched)} inherits from ${quoted(owners[0]!)} and does not match, while other such tables do; ${advice('in', 'childTables', false)} to leave its rows out, or ${spelled('in', 'childTables', true)} to have all of theirs in the parent's copy too`;
    throw new WindlassError('UNSAFE', message);
  }
  const ordered = parentsFirst(new Set(chosen), (name) => byName.get(name)!.parents.toSorted());
  return ordered.map((name) => ({ name, isOwnRowsOnly: inherited.has(name) }));
}

function matches(name: string, pieces: readonly string[]): boolean {
  const [first = '', ...middle] = pieces.map((piece) => piece.toLowerCase());
  const last = middle.pop()!;
  const text = name.toLowerCase();
  let at = text.startsWith(first) ? first.length : Infinity;
  for (const piece of middle)
    at = text.includes(piece, at) ? text.indexOf(piece, at) + piece.length : Infinity;
  return at <= text.length - last.length && text.endsWith(last);
}

/** Where keys go in a cycle, the one that closes it is ignored. */
function parentsFirst(names: ReadonlySet<string>, parentsOf: (name: string) => readonly string[]): string[] {
  const waiting = new Set(names);
  const ordered: string[] = [];
  const visit = (name: string): void => {
    if (!waiting.delete(name)) return;
    parentsOf(name).forEach(visit);
    ordered.push(name);
  };
  names.forEach(visit);
  return ordered;
}
