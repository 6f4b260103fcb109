import { temporaryPathFor } from '../../../lib/core/contracts/temporary-names.js';
import { WindlassError } from '../../../lib/core/errors.js';
import { closingSignal } from '../../shared/watchdog.js';
import { RequestError } from './errors.js';
import { isFolder, type Namespace } from './namespace.js';

/**
 * Renames a file over another. HttpFS cannot do that in one step, so there the old file is moved aside first, and is put
 * back after a failure. A `lost` failure leaves open whether the new file has arrived.
 */
export async function replace(
  namespace: Namespace,
  from: string,
  to: string,
  signal: AbortSignal,
): Promise<void> {
  if (await namespace.rename(from, to, signal)) return;
  const refusal = new RequestError('IO', 'the server refused the rename, and gave no reason');
  const [old, staged] = await Promise.all([namespace.status(to, signal), namespace.status(from, signal)]);
  if (!old || isFolder(old) || !staged) throw refusal;
  const backup = temporaryPathFor(to);
  try {
    if (!(await namespace.rename(to, backup, signal)) || !(await namespace.rename(from, to, signal)))
      throw refusal;
  } catch (error) {
    await restoreBackup(namespace, backup, to);
    throw error;
  }
  // If this fails, the next write of the file removes it.
  await namespace.remove(backup, signal).catch(() => {});
}

/** This server's rename replaces nothing, so a new file that has arrived stays. */
async function restoreBackup(namespace: Namespace, backup: string, path: string): Promise<void> {
  const { client } = namespace;
  const signal = closingSignal(client.transport.timeout);
  await namespace.rename(backup, path, signal).catch(() => {});
  if (await namespace.status(path, signal).catch(() => undefined)) return;
  const message = `cannot tell whether ${client.labelOf(path)} was replaced; if it is missing, the old file is ${client.labelOf(backup)}`;
  throw new WindlassError('COMMIT_UNKNOWN', message);
}
