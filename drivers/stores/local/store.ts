import { realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type {
  Access,
  FolderStore,
  PendingFile,
  StoreContext,
} from '../../../lib/core/contracts/file-store.js';
import { WindlassError } from '../../../lib/core/errors.js';
import { fileError } from './errors.js';
import { list, namesStartingWith } from './list.js';
import { moveEach, removeEach, writeEach } from './many-files.js';
import { openFile } from './open-file.js';
import { LocalPendingFile } from './pending-file.js';
import { directWriter } from './pipes.js';
import { checkWritable, statIfPresent } from './file-system.js';

/** These lead to whatever the shell opened, such as a log that is being appended to. */
const DESCRIPTOR = /^\/(?:dev\/(?:stdout|stderr|fd\/\d+)|proc\/self\/fd\/\d+)$/;

export const localStore: FolderStore = {
  list,
  namesStartingWith,
  writeEach,
  moveEach,
  removeEach,
  open: (path, context) =>
    openFile(path, context).catch((error: unknown) => Promise.reject(fileError('read', path, error))),
  create: (path, context, access) =>
    createFile(path, context, access).catch((error: unknown) =>
      Promise.reject(fileError('write', path, error)),
    ),
};

async function createFile(path: string, { signal }: StoreContext, access: Access = {}): Promise<PendingFile> {
  const old = statIfPresent(path);
  if (old?.isDirectory() || path.endsWith('/'))
    throw new WindlassError('IO', `cannot write ${path}: it is a folder`);
  if (old && (!old.isFile() || DESCRIPTOR.test(path))) return directWriter(path, old.isFIFO(), signal);
  checkWritable(dirname(old ? realpathSync.native(path) : resolve(path)));
  return new LocalPendingFile(path, old, access);
}
