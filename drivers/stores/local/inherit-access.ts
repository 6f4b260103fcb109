import type { Stats } from 'node:fs';
import { chmod, chown } from 'node:fs/promises';

/** Gives a new file the owner and permissions of the one that it replaces. It never fails. */
export async function inheritAccess(path: string, { uid, gid, mode }: Stats): Promise<void> {
  // Only root may give a file away, and some file systems have no modes.
  await chown(path, uid, gid)
    .catch(() => chown(path, -1, gid))
    .catch(() => {});
  await chmod(path, mode).catch(() => {});
}
