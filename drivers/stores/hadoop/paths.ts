import { posix } from 'node:path';
import { WindlassError } from '../../../lib/core/errors.js';
import { reservedByHdfs } from '../../shared/hdfs-names.js';
import { shellQuote } from './shell.js';

/** Well below what any system allows the arguments of one program. */
const MAX_ARGUMENT_BYTES = 400_000;

/** What `-put` and `-cp` add to a name until the file is whole. */
export const COPYING = '._COPYING_';

/** HDFS allows 255 bytes. */
const MAX_NAME_BYTES = 255 - COPYING.length;

const GLOB_CHARACTERS = /[\\*?[\]{}]/g;

/** Java's other line breaks, which `*` does not match in older versions of Hadoop. */
export const UNMATCHED_BY_STAR = /[\u0085\u2028\u2029]/;

/** As Hadoop prints it. */
export function normalPath(path: string): string {
  return posix.normalize(path).replace(/(?<=.)\/$/s, '');
}

/**
 * Whether a path has no glob characters. Hadoop cannot create any other: a glob must match, and a missing path keeps
 * its escapes.
 */
export function isPlain(path: string): boolean {
  return path.search(GLOB_CHARACTERS) < 0;
}

/** The shell argument for a path that exists or is plain, with an optional glob below it. */
export function argumentOf(path: string, glob = ''): string {
  const escaped = posix.join(normalPath(path).replace(GLOB_CHARACTERS, '\\$&'), glob);
  return shellQuote(escaped.startsWith('/') ? escaped : `./${escaped}`);
}

/** Divides items so that the arguments of each group fit one command. */
export function inGroups<Item>(items: readonly Item[], wordOf: (item: Item) => string): Item[][] {
  const groups: Item[][] = [];
  let bytes = Infinity;
  for (const item of items) {
    // The rest is for its pointer, and for the name of a mark's file after it.
    const size = Buffer.byteLength(wordOf(item)) + 64;
    if ((bytes += size) > MAX_ARGUMENT_BYTES) {
      groups.push([]);
      bytes = size;
    }
    groups.at(-1)!.push(item);
  }
  return groups;
}

/** As many commands as it takes to name all the paths. */
export function commandsFor(command: string, paths: readonly string[], last = ''): string[] {
  const words = paths.map((path) => argumentOf(path));
  return inGroups(words, String).map((group) => `fs ${command} ${group.join(' ')} ${last}`);
}

/** Why this path cannot be passed to the hadoop command, or listed by it. */
function whyUnusable(path: string): string | undefined {
  if (path.includes(':')) return 'has a colon, which Hadoop does not allow';
  if (/[\0\n\r]/.test(path) || !path.isWellFormed())
    return 'has a line break or another character that the hadoop command cannot list';
  return undefined;
}

export function refusalOf(path: string): string | undefined {
  const names = path.split('/');
  if (names.some((name) => Buffer.byteLength(name) > MAX_NAME_BYTES))
    return `has a name of more than ${MAX_NAME_BYTES} bytes, which the hadoop command cannot write`;
  if (names.some((name) => /^\.(?:.*\.)?crc$/s.test(name)))
    return 'has a name that Hadoop takes for a checksum file';
  if (UNMATCHED_BY_STAR.test(path)) return 'has a line break, which Hadoop does not match in a glob';
  if (names.some((name) => name.endsWith(COPYING)))
    return `has a name that ends in ${COPYING}, which Hadoop takes for an unfinished file`;
  return whyUnusable(path) ?? reservedByHdfs(path);
}

export function checkNameable(label: string, path: string): void {
  const refusal = whyUnusable(path);
  if (refusal) throw new WindlassError('USAGE', `${label} ${refusal}`);
}

export function checkWritable(label: string, path: string): void {
  const refusal = refusalOf(path);
  if (refusal) throw new WindlassError('USAGE', `${label} ${refusal}`);
}
