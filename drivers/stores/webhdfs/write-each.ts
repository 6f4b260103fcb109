import { posix } from 'node:path';
import type { Access, NewFile } from '../../../lib/core/contracts/file-store.js';
import { temporaryPathFor } from '../../../lib/core/contracts/temporary-names.js';
import { headOf } from '../../shared/head-of.js';
import { inParallel } from '../../shared/in-parallel.js';
import { move } from './folders.js';
import { absolute, mayBeMisread } from './names.js';
import type { Namespace } from './namespace.js';
import { type Chunks, NEW_FILE_PERMISSION, safeFolder, upload } from './upload.js';

/** A file up to this size is held in memory, so that the next can be made while it is sent. */
const SMALL_FILE_BYTES = 1024 * 1024;

type Write = (name: string, chunks: Chunks, signal: AbortSignal) => Promise<void>;

export function writeEach(
  namespace: Namespace,
  folder: string,
  files: AsyncIterable<NewFile>,
  outer: AbortSignal,
  { isPrivate }: Access,
): Promise<void> {
  const { client } = namespace;
  let made: Promise<void> | undefined;
  const write: Write = async (name, chunks, signal) => {
    const path = absolute(folder, name);
    if (isPrivate)
      await client.withUserError('write', path, (made ??= makePrivate(namespace, folder, outer)));
    await client.withUserError('write', path, writeOne(namespace, path, chunks, signal));
  };
  return inParallel(smallFiles(files, write, outer), outer, ({ name, whole }, signal) =>
    write(name, whole, signal),
  );
}

/** Its parents are made first, as they would otherwise get the same permissions. */
async function makePrivate(namespace: Namespace, folder: string, signal: AbortSignal): Promise<void> {
  await namespace.makeFolder(posix.dirname(absolute(folder)), signal);
  await namespace.makeFolder(folder, signal, '700');
}

/** Gives each small file whole, and writes each large one itself before it goes on. */
async function* smallFiles(
  files: AsyncIterable<NewFile>,
  write: Write,
  signal: AbortSignal,
): AsyncGenerator<{ name: string; whole: Buffer[] }> {
  for await (const { name, chunks: source } of files) {
    const { whole, chunks } = await headOf(source, SMALL_FILE_BYTES);
    if (whole) yield { name, whole };
    else await write(name, chunks, signal).finally(() => chunks[Symbol.asyncIterator]().return?.());
  }
}

/** A name that a DataNode may misread is given by the NameNode, in a rename. */
async function writeOne(
  namespace: Namespace,
  path: string,
  chunks: Chunks,
  signal: AbortSignal,
): Promise<void> {
  namespace.client.checkPath(path);
  const first = mayBeMisread(posix.basename(path)) ? temporaryPathFor(path) : path;
  const folder = await safeFolder(namespace, posix.dirname(path), signal);
  const file = { path: absolute(folder, posix.basename(first)), permission: NEW_FILE_PERMISSION };
  await upload(namespace, file, chunks, signal);
  if (first !== path) await move(namespace, first, path, signal);
}
