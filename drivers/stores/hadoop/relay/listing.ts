import { posix } from 'node:path';
import type { Entry, ListOptions } from '../../../../lib/core/contracts/file-store.js';
import { codeOf } from '../../../../lib/core/errors.js';
import { listLevels } from '../../../shared/list-levels.js';
import { normalPath } from '../paths.js';
import type { Relay, Request } from './relay.js';

export interface FileStatus extends Entry {
  readonly mode: number;
}

export function listTree(
  relay: Relay,
  task: string,
  folder: string,
  reach: ListOptions,
  outer: AbortSignal,
): Promise<Entry[]> {
  return listLevels(reach, outer, async (prefix, signal) => {
    const subject = normalPath(posix.join(folder, prefix));
    const entries = await statusesOf(relay, task, { operation: 'list', subject }, signal);
    return entries.map(({ name, isFolder, size, version }) => ({
      name: prefix + name,
      isFolder,
      size,
      version,
    }));
  });
}

export async function statusOf(
  relay: Relay,
  task: string,
  path: string,
  signal?: AbortSignal,
): Promise<FileStatus | undefined> {
  return (await statusesOf(relay, task, { operation: 'status', subject: normalPath(path) }, signal))[0];
}

/** A path that is missing has none. */
export async function statusesOf(
  relay: Relay,
  task: string,
  request: Request,
  signal?: AbortSignal,
): Promise<FileStatus[]> {
  const result = await relay.ask(task, request, signal).catch((error: unknown) => {
    if (codeOf(error) === 'NOT_FOUND') return '';
    throw error;
  });
  return String(result)
    .split('\0')
    .slice(0, -1)
    .map((line) => {
      const [kind, size, time, mode, name] = line.split('/');
      return {
        name: name!,
        isFolder: kind === 'd',
        size: Number(size),
        version: `${time} ${size}`,
        mode: Number(mode),
      };
    });
}
