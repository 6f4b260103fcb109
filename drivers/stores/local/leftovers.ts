import { readdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isLeftoverOf } from '../../../lib/core/contracts/work-names.js';

/** Removes what killed runs left of this file. A run that is still alive keeps its own. */
export async function removeLeftovers(path: string): Promise<void> {
  for (const name of await readdir(dirname(path)))
    if (isLeftoverOf(path, name)) await rm(join(dirname(path), name), { force: true });
}
