import type { FolderStore } from '../../../lib/core/contracts/file-store.js';
import { WindlassError } from '../../../lib/core/errors.js';
import { Hadoop } from './hadoop.js';
import { list } from './listing.js';
import { moveEach } from './move-each.js';
import type { HadoopOptions } from './options.js';
import { argumentOf, checkNameable, commandsFor, refusalOf } from './paths.js';
import { HadoopPendingFile } from './pending-file.js';
import { open, openEach } from './reading.js';
import { relayed } from './relay/store.js';
import { stopWhenOrphaned } from './shell.js';
import { commandToMakeFolder } from './uploading.js';
import { writeEach } from './write-each.js';

/** The files of any file system that `hadoop fs` knows. `root` is its URI, or `hdfs://` for the default one. */
export function hadoopStore(root: string, options: HadoopOptions): FolderStore {
  // Without its host, the command would run here, perhaps on another cluster.
  if (
    options.ssh === undefined &&
    (options.privateKey ?? options.passPhrase ?? options.knownHosts) !== undefined
  )
    throw new WindlassError('USAGE', 'privateKey, passPhrase and knownHosts need ssh, the host to log in to');
  const hadoop = new Hadoop(root, options);

  function checked(path: string): string {
    checkNameable(hadoop.labelOf(path), path);
    return path;
  }

  return {
    refusalOf,
    ...relayed(
      hadoop,
      {
        open: (path, { signal }) => open(hadoop, path, signal),
        create: (path, { signal }, access) => HadoopPendingFile.create(hadoop, path, signal, access),
        list: (folder, { depth }, { signal }) => list(hadoop, folder, depth, signal),
        openEach: (files, { signal }) => openEach(hadoop, files, signal),
      },
      options.keepUntil,
    ),
    async writeEach(folder, files, { signal }, access) {
      checked(folder);
      if (access?.isPrivate) {
        const script = `${commandToMakeFolder(folder)} && fs -chmod 700 ${argumentOf(folder)}`;
        await hadoop.run(`write in ${hadoop.labelOf(folder)}`, script, signal);
      }
      await writeEach(hadoop, folder, files, signal);
    },
    moveEach: async (from, to, names, { signal }) =>
      moveEach(hadoop, checked(from), checked(to), names, signal),
    async removeEach(paths, { signal }) {
      if (paths.length === 0) return;
      const task = `remove ${hadoop.labelOf(paths[0]!)}${paths.length > 1 ? ' and others' : ''}`;
      const commands = commandsFor('-rm -r -f -skipTrash', paths.map(checked));
      await hadoop.run(task, stopWhenOrphaned(commands.join(' &&\n')), signal);
    },
  };
}
