import type { Context } from './context.js';
import { ServerError } from './server-error.js';

/** Cleaning up after a failed attempt is done under a signal of its own, so a store keeps none. */
export type StoreContext = Pick<Context, 'signal' | 'warn'>;

/**
 * A place that holds files. It knows bytes only, so every format works on every store.
 * Paths are separated by `/` and every character in them is itself.
 */
export interface FileStore {
  /** Fails with NOT_FOUND if there is no such file. */
  open(path: string, context: StoreContext): Promise<OpenFile>;
  /** Changes nothing until `write` is called. */
  create(path: string, context: StoreContext, access?: Access): Promise<PendingFile>;
}

export interface Access {
  /** On a store with permissions, only the owner may read what is new. A replaced file keeps its permissions. */
  readonly isPrivate?: boolean;
}

/** A file or a set changed while it was read. Like a lost race for a lock, it may not happen on another try. */
export class ChangedError extends ServerError {
  override readonly code = 'IO';

  constructor(label: string, reason = 'it changed while it was read') {
    super('busy', `cannot read ${label}`, reason);
  }
}

export interface OpenFile {
  /** Nothing is fetched until it is iterated. It gives all of one version of the file, or fails with ChangedError. */
  readonly chunks: AsyncIterable<Buffer>;
  /** Known for a file that can be read again. */
  readonly size: number | undefined;
  /** What a listing gives as the file's `version`. Known for a file that can be read again. */
  readonly version?: string;
  /**
   * Fails with ChangedError if the file has been written to since it was opened, as its writer may not have finished.
   * Another file that has taken its name is no change. It works after `close`, and is absent if files never change in place.
   */
  readonly checkUnchanged?: () => Promise<void>;
  /** Exactly the bytes from `start` up to `end`, of the version that was opened. Present where it is cheap. */
  readonly read?: (start: number, end: number) => Promise<Buffer>;
  /** May be called at any time and more than once, and never fails. */
  close(): Promise<void>;
}

export interface PendingFile {
  /** Whether what is written stays out of sight until it is published. */
  readonly atomic: boolean;
  /** Resolves once every byte is safely stored, under a temporary name. It makes missing folders. */
  write(chunks: AsyncIterable<Buffer>): Promise<void>;
  /** Replaces whatever file had the name, in one step. Any error but COMMIT_UNKNOWN means that nothing changed. */
  publish(): Promise<void>;
  /** Removes what was written but not published, even after the context's signal has fired. It never fails. */
  discard(): Promise<void>;
}

/** A store that can hold sets of files. Each call takes many files, since a call may be costly. */
export interface FolderStore extends FileStore {
  /** What lies below a folder, in any order. A missing folder, or a file, has nothing below it. */
  list(folder: string, reach: Reach, context: StoreContext): Promise<Entry[]>;
  /** The names in a folder that start with a prefix. Present where that is cheap however many others there are. */
  namesStartingWith?(folder: string, prefix: string, context: StoreContext): Promise<string[]>;
  /** Opens listed files in turn, where that is cheaper than `open`. Each is read to its end before the next is asked for. */
  openEach?(files: readonly ListedFile[], context: StoreContext): AsyncIterable<OpenFile>;
  /**
   * Writes new files below a folder, under their own names, and makes missing folders. Each file's chunks are read
   * to their end before the next file is asked for. It resolves once all are safely stored. `access` is that of
   * the folder itself, so files that are moved out of it have the usual permissions.
   */
  writeEach(
    folder: string,
    files: AsyncIterable<NewFile>,
    context: StoreContext,
    access?: Access,
  ): Promise<void>;
  /**
   * Moves files to the same names below another folder, replacing the files there and making missing folders.
   * `names` are all the files that `from` holds. After a failure, each is whole in at least one of the two places.
   */
  moveEach(from: string, to: string, names: readonly string[], context: StoreContext): Promise<void>;
  /** Removes files, and folders with all that they hold. A missing one is no error, and no link is followed. */
  removeEach(paths: readonly string[], context: StoreContext): Promise<void>;
  /** Why the store cannot keep a file under exactly this path, if it cannot. It follows the path in a message. */
  refusalOf?(path: string): string | undefined;
}

/** How far a listing must go. A store may list more where that is cheaper. */
export interface Reach {
  /** 1 for the folder's own entries; it may be Infinity. */
  readonly depth: number;
  /** Whether a folder of this name may hold anything wanted. */
  readonly enters?: (name: string) => boolean;
  /** Whether a link is listed as what it leads to. Otherwise it is listed as a file. */
  readonly followsLinks?: boolean;
}

export interface Entry {
  /** Its path below the listed folder. Every folder on the way has an entry too. */
  readonly name: string;
  readonly isFolder: boolean;
  readonly size: number;
  /** Changes when the file does, as far as the store can tell. */
  readonly version: string;
}

export interface ListedFile extends Pick<Entry, 'size' | 'version'> {
  readonly path: string;
}

export interface NewFile {
  readonly name: string;
  readonly chunks: AsyncIterable<Buffer>;
}

export function holdsFolders(store: FileStore): store is FolderStore {
  return 'list' in store;
}
