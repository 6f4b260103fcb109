import { posix } from 'node:path';
import type { Context } from '../../../core/contracts/context.js';
import type { Entry, NewFile, StoreContext } from '../../../core/contracts/file-store.js';
import type { MadeFile } from '../../../core/contracts/target.js';
import {
  isStagingName,
  isWorkName,
  ownerOf,
  stagingNameFor,
} from '../../../core/contracts/temporary-names.js';
import { messageOf, WindlassError } from '../../../core/errors.js';
import { advice } from '../../../core/options/advice.js';
import {
  applyCommit,
  type Base,
  type CommitMark,
  MARK_NAME,
  readMark,
  STAGED_FILES,
  writeMark,
} from './commit-mark.js';
import type { InputPattern } from './input-pattern.js';
import type { Output } from './output.js';
import { inUse, recover } from './recovery.js';
import { below } from './set-path.js';

const CLEANUP_MS = 60_000;

/** The latest recovery in each base path, while it runs. */
const recoveries = new Map<string, Promise<unknown>>();

interface Rules {
  readonly pattern: string;
  /** The pattern is the name of the set's one file. */
  readonly isOneFile: boolean;
  readonly deletes: InputPattern;
  readonly allowEmpty: boolean;
}

/** Writes files to a hidden staging folder below their base, and moves them into place once all are complete. */
export class StagedSet implements Output {
  readonly atomic = true;
  private readonly name: string;
  private readonly staging: string;
  private found: readonly Entry[] = [];
  private mark: CommitMark | undefined;
  private mustDiscard = false;

  constructor(
    private readonly folder: Base,
    private readonly rules: Rules,
    private readonly context: Context,
  ) {
    this.name = stagingNameFor(rules.pattern);
    this.staging = below(folder.base, this.name);
  }

  /** Checks the path and lists the base folder. Call it first; it changes nothing. */
  async inspect(): Promise<void> {
    const { store, base } = this.folder;
    const refusal = store.refusalOf?.(below(base, this.rules.isOneFile ? this.rules.pattern : this.name));
    if (refusal) throw new WindlassError('USAGE', `${this.labelOf(this.rules.pattern)} ${refusal}`);
    this.found = await store.list(base, { depth: 1 }, this.context);
  }

  readonly refusalOf = (name: string): string | undefined =>
    this.folder.store.refusalOf?.(below(this.staging, `${STAGED_FILES}/${name}`));

  async write(files: AsyncIterable<NewFile>, rowsWritten: () => number): Promise<void> {
    const { pattern, isOneFile } = this.rules;
    const names: string[] = [];

    async function* noted(): AsyncGenerator<NewFile> {
      for await (const { name, chunks } of files) {
        names.push(isOneFile ? pattern : name);
        yield { name: names.at(-1)!, chunks };
      }
    }

    await this.begin();
    await this.folder.store.writeEach(below(this.staging, STAGED_FILES), noted(), this.context, {
      isPrivate: true,
    });
    await this.planCommit(names, rowsWritten);
  }

  async adopt(files: AsyncIterable<MadeFile>, rowsWritten: () => number): Promise<void> {
    const names: string[] = [];
    await this.begin();
    for await (const { folder, name } of files) {
      // The move only fills the staging folder, so a failure is a plain IO error and never an ambiguous commit.
      await this.folder.store
        .moveEach(folder, below(this.staging, STAGED_FILES), [name], this.context)
        .catch((cause: unknown) => Promise.reject(new WindlassError('IO', messageOf(cause), { cause })));
      names.push(name);
    }
    await this.planCommit(names, rowsWritten);
  }

  async publish(): Promise<void> {
    const { folder, staging, context } = this;
    const mark = this.mark!;
    try {
      await writeMark(folder, staging, mark, context);
    } catch (error) {
      // The mark may have been stored despite the error. The commit has certainly failed only once the mark is removed.
      await folder.store
        .removeEach([below(staging, MARK_NAME)], this.cleanup())
        .catch(() => Promise.reject(this.interrupted(error)));
      throw error;
    }
    await applyCommit(folder, staging, mark, mark.files, context).catch((error: unknown) =>
      Promise.reject(this.interrupted(error)),
    );
    this.mustDiscard = false;
    await folder.store
      .removeEach([staging], context)
      .catch((error: unknown) => context.warn(`the files are published, but ${messageOf(error)}`));
  }

  async discard(): Promise<void> {
    if (this.mustDiscard) await this.folder.store.removeEach([this.staging], this.cleanup()).catch(() => {});
    inUse.delete(this.name);
  }

  private async begin(): Promise<void> {
    const { folder, context } = this;
    if (await recoverInTurn(folder, this.found, context))
      context.warn(`an interrupted publish in ${folder.root}${folder.base} was completed first`);
    inUse.add(this.name);
    this.mustDiscard = true;
  }

  /** Decides what publishing the staged files will do. */
  private async planCommit(names: string[], rowsWritten: () => number): Promise<void> {
    const { deletes, allowEmpty } = this.rules;
    const entries = await this.entriesAround(names);
    await this.refuseConcurrentPublish(entries, names);
    const remove = obsoleteNames(entries, names, deletes, (name) => this.labelOf(name));
    if (remove.length > 0 && rowsWritten() === 0 && !allowEmpty) {
      const message = `there are no rows to write, but ${this.labelOf(remove[0]!)} would be deleted; if that is meant, ${advice('out', 'allowEmpty', true)}`;
      throw new WindlassError('EMPTY_SOURCE', message);
    }
    this.mark = { files: names, remove };
  }

  /** Lists the entries that may conflict with the new files or match a delete pattern. */
  private entriesAround(names: readonly string[]): Promise<Entry[]> {
    const { deletes } = this.rules;
    const folders = new Set(names.flatMap(foldersAbove));
    const depth = names.reduce(
      (most, name) => Math.max(most, name.split('/').length),
      Math.max(1, deletes.depth),
    );
    const enters = (name: string): boolean => folders.has(name) || deletes.enters(name);
    return this.folder.store.list(this.folder.base, { depth, enters }, this.context);
  }

  /** Another run's publish, completed after this one, would put older files over ours. */
  private async refuseConcurrentPublish(entries: readonly Entry[], names: readonly string[]): Promise<void> {
    const { folder, rules, context } = this;
    const ours = new Set(names);
    for (const { name } of entries.filter((entry) => isStagingName(entry.name) && entry.name !== this.name)) {
      const mark = await readMark(folder, below(folder.base, name), context);
      if (mark?.files.some((file) => ours.has(file) || rules.deletes.matches(file))) {
        const location = folder.root + folder.base;
        const message = `another run is publishing the same files in ${location}; if none is active, finalize --set ${location} completes that`;
        throw new WindlassError('UNSAFE', message);
      }
    }
  }

  private interrupted(cause: unknown): WindlassError {
    this.mustDiscard = false;
    const location = this.folder.root + this.folder.base;
    const message = `the files in ${location} are partly published, which the next run or finalize --set ${location} completes: ${messageOf(cause)}`;
    return new WindlassError('COMMIT_UNKNOWN', message, { cause });
  }

  private cleanup(): StoreContext {
    return { signal: AbortSignal.timeout(CLEANUP_MS), warn: (message) => this.context.warn(message) };
  }

  private labelOf(name: string): string {
    return this.folder.root + below(this.folder.base, name);
  }
}

/** Runs one recovery at a time in each base path, so that two transfers do not move the same files. */
async function recoverInTurn(folder: Base, entries: readonly Entry[], context: Context): Promise<number> {
  const location = folder.root + posix.resolve(folder.base);
  const recovery = Promise.allSettled([recoveries.get(location)]).then(() =>
    recover(folder, entries, isInUse, context),
  );
  recoveries.set(location, recovery);
  try {
    return await recovery;
  } finally {
    if (recoveries.get(location) === recovery) recoveries.delete(location);
  }
}

function isInUse(name: string): boolean {
  return inUse.has(name) || ownerOf(name) === 'running';
}

/** The folders on the way to a name, outermost first. */
function foldersAbove(name: string): string[] {
  return [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));
}

/**
 * Returns the fewest paths to remove so that nothing old matches the delete patterns. It leaves out files that will be
 * replaced, and folders that get a new file.
 */
function obsoleteNames(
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
