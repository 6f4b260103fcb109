import type { NewFile, PendingFile } from '../../../core/contracts/file-store.js';
import type { MadeFile } from '../../../core/contracts/target.js';

/** Where a target's files go, to be published together. */
export interface Output extends Omit<PendingFile, 'write'> {
  /** `rowsWritten` is asked once the files have been read. */
  write(files: AsyncIterable<NewFile>, rowsWritten: () => number): Promise<void>;
  /** Stands for `write`, and moves files that are already on the store. A set has it. */
  adopt?(files: AsyncIterable<MadeFile>, rowsWritten: () => number): Promise<void>;
  /** Why no file can have this name, if none can. */
  readonly refusalOf: (name: string) => string | undefined;
}
