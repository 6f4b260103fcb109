import { open } from 'node:fs/promises';

/** Makes a folder's names last through a power cut. It never fails, as not every system can sync a folder. */
export async function syncFolder(path: string): Promise<void> {
  const folder = await open(path).catch(() => undefined);
  await folder?.sync().catch(() => {});
  await folder?.close();
}
