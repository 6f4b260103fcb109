import type { NewFile, PendingFile } from '../../../core/contracts/file-store.js';
import type { MadeFile } from '../../../core/contracts/target.js';

/** Where a target's files go, to be published together. */
export interface Output extends Omit<PendingFile, 'write'> {
  /** `rowsWritten` is called after the files have been consumed. */
  write(files: AsyncIterable<NewFile>, rowsWritten: () => number): Promise<void>;
  /** An alternative to `write` that moves files which tasks have already put on the store. Only a set has it. */
  adopt?(files: AsyncIterable<MadeFile>, rowsWritten: () => number): Promise<void>;
  /** Returns why a file cannot have this name, if it cannot. */
  readonly refusalOf: (name: string) => string | undefined;
}
