import type { Entry } from '../../../core/contracts/file-store.js';
import { isWorkName } from '../../../core/contracts/work-names.js';
import { WindlassError } from '../../../core/errors.js';
import type { InputPattern } from './input-pattern.js';

/** The folders on the way to a name, outermost first. */
export function foldersAbove(name: string): string[] {
  return [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));
}

/**
 * The least to remove so that all that the delete patterns match is gone once the new files are in place.
 * A file that is replaced, and a folder that gets a new file, stay.
 */
export function obsoleteNames(
  entries: readonly Entry[],
  files: readonly string[],
  deletes: InputPattern,
  labelOf: (name: string) => string,
): string[] {
  const newFiles = new Set(files);
  const newFolders = new Set(files.flatMap(foldersAbove));
  const obsolete = new Set<string>();
  for (const { name, isFolder } of entries) {
    if (name.split('/').some(isWorkName) || (isFolder ? newFolders : newFiles).has(name)) continue;
    if ([...foldersAbove(name), name].some((level) => deletes.matches(level))) obsolete.add(name);
    else if (newFiles.has(name) || newFolders.has(name)) {
      const reason = isFolder ? 'it is a folder' : 'it is a file or a link, where a folder is needed';
      throw new WindlassError('IO', `cannot write ${labelOf(name)}: ${reason}`);
    }
  }
  return [...obsolete].filter((name) => !foldersAbove(name).some((folder) => obsolete.has(folder)));
}
