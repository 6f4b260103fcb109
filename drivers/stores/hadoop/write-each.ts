import { posix } from 'node:path';
import type { NewFile } from '../../../lib/core/contracts/file-store.js';
import { headOf } from '../../shared/head-of.js';
import type { Hadoop } from './hadoop.js';
import { confirmLength, list } from './listing.js';
import { checkWritable } from './paths.js';
import { stopWhenOrphaned } from './shell.js';
import { TAR_END, tarEntry } from './tar.js';
import { inWorkFolder, mirrorOf, upload } from './uploading.js';

/** An archive states a file's size first, so the file is held in memory. A larger one is worth a JVM of its own. */
const MAX_HELD_BYTES = 16 * 1024 * 1024;

/** Once an archive has taken this much of the disk, it is uploaded. */
const MAX_ARCHIVE_BYTES = 256 * 1024 * 1024;
const DISK_BLOCK = 4096;

/** Closing a file on HDFS often waits 0.4 s, so many files are spread over parallel JVMs. */
const PARALLEL_PUTS = 4;
const FILES_PER_TURN = 8;

/**
 * Unpacks the files, an archive at a time, in a work folder where Hadoop runs, and uploads each archive's files by
 * `-put`.
 */
export async function writeEach(
  hadoop: Hadoop,
  folder: string,
  files: AsyncIterable<NewFile>,
  signal: AbortSignal,
): Promise<void> {
  const uploads = Array.from({ length: PARALLEL_PUTS }, (_, at) => mirrorOf(folder, `lane-${at}`));
  const sizes = new Map<string, number>();
  const iterator = files[Symbol.asyncIterator]();
  let next = await iterator.next();

  async function* archive(): AsyncGenerator<Buffer> {
    for (let bytes = 0, count = 0; !next.done && bytes < MAX_ARCHIVE_BYTES; next = await iterator.next()) {
      const { name, chunks: source } = next.value;
      const path = posix.join(folder, name);
      checkWritable(hadoop.labelOf(path), path);
      const { whole, chunks } = await headOf(source, MAX_HELD_BYTES);
      if (!whole) {
        const uploading = upload(hadoop, `write ${hadoop.labelOf(path)}`, path, chunks, signal);
        sizes.set(name, await uploading.finally(() => chunks[Symbol.asyncIterator]().return?.()));
      } else {
        const size = whole.reduce((sum, { length }) => sum + length, 0);
        sizes.set(name, size);
        bytes += size + DISK_BLOCK;
        const { local } = uploads[Math.floor(count++ / FILES_PER_TURN) % PARALLEL_PUTS]!;
        yield* tarEntry(`${local}/${name}`, whole);
      }
    }
    // tar accepts an archive that was cut between two files, so a last entry marks it as complete.
    yield* [...tarEntry('whole', []), TAR_END];
  }

  const script = [
    'puts= failure=0',
    'make_work_folder && (cd "$work" && tar -xmof - && cat >/dev/null && [ -f whole ]) || exit',
    ...uploads.map(
      ({ local, put }) => `{ [ ! -d ${inWorkFolder(local)} ] || { ${put}; }; } &\nputs="$puts $!"`,
    ),
    'for put in $puts; do wait "$put" || failure=$?; done',
    'exit $failure',
  ].join('\n');
  try {
    while (!next.done)
      await hadoop.run(`write in ${hadoop.labelOf(folder)}`, stopWhenOrphaned(script), signal, archive());
  } finally {
    await iterator.return?.();
  }
  if (sizes.size === 0) return;
  const kept = new Map((await list(hadoop, folder, Infinity, signal)).map((entry) => [entry.name, entry]));
  for (const [name, size] of sizes)
    confirmLength(hadoop.labelOf(posix.join(folder, name)), kept.get(name), size);
}
