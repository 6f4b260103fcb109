import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf, WindlassError } from '../../core/errors.js';
import { parseDmdl } from './parser.js';
import type { Definition } from './syntax.js';

const MAX_FILE_MIB = 16;

// These are synchronous so that the resolver can open a sibling at the moment that it needs one.

export function isFolder(path: string): boolean {
  return reading(path, () => statSync(path).isDirectory());
}

/** The DMDL files directly in a folder. */
export function filesIn(folder: string): string[] {
  return entriesOf(folder).filter((path) => path.endsWith('.dmdl') && statOf(path)?.isFile());
}

export function filesUnder(folder: string, visited = new Set<string>()): string[] {
  // A symbolic link may form a cycle.
  if (visited.size === visited.add(reading(folder, () => realpathSync(folder))).size) return [];
  const subfolders = entriesOf(folder).filter((path) => statOf(path)?.isDirectory());
  return [...filesIn(folder), ...subfolders.flatMap((path) => filesUnder(path, visited))];
}

export function definitionsIn(file: string): Definition[] {
  const source = reading(file, () => {
    if (statSync(file).size > MAX_FILE_MIB * 2 ** 20)
      throw new Error(`it is larger than ${MAX_FILE_MIB} MiB`);
    return readFileSync(file, 'utf8');
  });
  return parseDmdl(source.replace(/^\ufeff/, ''), file);
}

function entriesOf(folder: string): string[] {
  return reading(folder, () => readdirSync(folder))
    .filter((name) => !name.startsWith('.'))
    .toSorted()
    .map((name) => join(folder, name));
}

function statOf(path: string): ReturnType<typeof statSync> {
  return reading(path, () => statSync(path, { throwIfNoEntry: false }));
}

function reading<Result>(path: string, read: () => Result): Result {
  try {
    return read();
  } catch (cause) {
    const reason = codeOf(cause) === 'ENOENT' ? 'there is no such file or folder' : messageOf(cause);
    throw new WindlassError('USAGE', `cannot read the models at ${path}: ${reason}`, { cause });
  }
}
