import { posix } from 'node:path';
import type { FolderStore } from '../../core/contracts/file-store.js';

/** Hadoop keeps `.name.crc` beside a local file that it wrote, and refuses to read a file that no longer fits it. */
export function withoutStaleChecksums(store: FolderStore): FolderStore {
  return {
    ...store,
    async create(path, context, access) {
      const file = await store.create(path, context, access);
      return {
        atomic: file.atomic,
        write: (chunks) => file.write(chunks),
        async publish() {
          await store.removeEach([checksumOf(path)], context);
          await file.publish();
        },
        discard: () => file.discard(),
      };
    },
    async moveEach(from, to, names, context) {
      await store.removeEach(
        names.map((name) => checksumOf(posix.join(to, name))),
        context,
      );
      await store.moveEach(from, to, names, context);
    },
  };
}

function checksumOf(path: string): string {
  return posix.join(posix.dirname(path), `.${posix.basename(path)}.crc`);
}
