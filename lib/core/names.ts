import { quoted, WindlassError } from './errors.js';

export const MOST_NAMES_SHOWN = 20;

/** The index of the name that matches exactly, else ignoring case; -1 if there is none. */
export function nameFinder(names: readonly string[]): (wanted: string) => number {
  const exact = new Map(names.map((name, index) => [name, index]));
  const folded = new Map<string, number[]>();
  names.forEach((name, index) => {
    const key = name.toLowerCase();
    if (!folded.get(key)?.push(index)) folded.set(key, [index]);
  });
  return (wanted) => {
    const match = exact.get(wanted);
    if (match !== undefined) return match;
    const matches = folded.get(wanted.toLowerCase()) ?? [];
    if (matches.length > 1) {
      const choices = matches
        .slice(0, MOST_NAMES_SHOWN)
        .map((index) => quoted(names[index]!))
        .join(' or ');
      throw new WindlassError('COLUMN_MISMATCH', `${quoted(wanted)} could mean ${choices}; match its case`);
    }
    return matches[0] ?? -1;
  };
}

/**
 * Returns the index in `names` of each wanted column, or -1. If no name matches, an unmatched column that differs only
 * in spaces and underscores does, so `Order Date` matches `order_date`.
 */
export function columnIndexes(wanted: readonly string[], names: readonly string[]): number[] {
  const indexes = wanted.map(nameFinder(names));
  if (!indexes.includes(-1)) return indexes;
  const taken = new Set(indexes);
  const free = new Map<string, number>();
  names.forEach((name, index) => {
    if (!taken.has(index)) free.set(asWords(name), free.has(asWords(name)) ? -1 : index);
  });
  return indexes.map((index, at) => (index < 0 ? (free.get(asWords(wanted[at]!)) ?? -1) : index));
}

function asWords(name: string): string {
  return name.trim().normalize().toLowerCase().replace(/\s+/g, '_');
}

/** The index in `columns` of each wanted name. `owner` is named if one is missing or wanted twice. */
export function findColumns(
  wanted: readonly string[],
  columns: readonly { readonly name: string }[],
  owner: string,
): number[] {
  const names = namesOf(columns);
  const taken = new Set<number>();
  return columnIndexes(wanted, names).map((index, at) => {
    const name = wanted[at]!;
    if (index < 0) {
      const message = `${owner} has no column ${quoted(name)}; its columns are ${listNames(names)}`;
      throw new WindlassError('COLUMN_MISMATCH', message, { column: name });
    }
    if (taken.has(index)) {
      const message = `column ${quoted(names[index]!)} of ${owner} is named twice`;
      throw new WindlassError('COLUMN_MISMATCH', message, { column: name });
    }
    taken.add(index);
    return index;
  });
}

export function firstRepeated(names: readonly string[]): string | undefined {
  const seen = new Set<string>();
  return names.find((name) => seen.size === seen.add(name).size);
}

export function namesOf(columns: readonly { readonly name: string }[]): string[] {
  return columns.map(({ name }) => name);
}

export function listNames(names: readonly string[]): string {
  const shown = names.slice(0, MOST_NAMES_SHOWN).map(quoted).join(', ');
  return names.length > MOST_NAMES_SHOWN ? `${shown} and ${names.length - MOST_NAMES_SHOWN} more` : shown;
}

/** A name as SQL spells it, without its double quotes or backticks. */
export function unquotedName(name: string): string {
  const quote = /^(["`]).+\1$/s.exec(name)?.[1];
  return quote === undefined ? name : name.slice(1, -1).replaceAll(quote + quote, quote);
}

export interface TableName {
  readonly schema?: string;
  readonly name: string;
}
