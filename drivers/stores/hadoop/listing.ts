import { posix } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import type { Entry } from '../../../lib/core/contracts/file-store.js';
import { quoted, WindlassError } from '../../../lib/core/errors.js';
import type { Hadoop } from './hadoop.js';
import { argumentOf, inGroups, normalPath, UNMATCHED_BY_STAR } from './paths.js';

export type Status = Omit<Entry, 'name'>;

/** Keyed by normalized path. */
export type Statuses = Map<string, Status>;

/** An owner or group may be empty, or hold spaces. A launcher's banner may lack its line end. */
const LINE = /([-d])[-rwxtT]{9}.*? (\d+) (\d{4}-\d\d-\d\d \d\d:\d\d) (.+)$/s;

/** Beyond this, one walk of the whole tree is cheaper than a glob for each level. */
const MAX_GLOB_DEPTH = 4;

export async function list(
  hadoop: Hadoop,
  folder: string,
  depth: number,
  signal: AbortSignal,
): Promise<Entry[]> {
  const task = `list ${hadoop.labelOf(folder)}`;
  const levels = (): string[] =>
    Array.from({ length: depth }, (_, at) => argumentOf(folder, '*/'.repeat(at)));
  const isRecursive = depth > MAX_GLOB_DEPTH;
  const words = isRecursive ? ['-R', argumentOf(folder)] : levels();
  const found = [...(await ls(hadoop, task, words, signal))];
  if (!isRecursive && depth > 1 && found.some(([path]) => UNMATCHED_BY_STAR.test(path)))
    return list(hadoop, folder, Infinity, signal);
  const own = normalPath(folder);
  const prefix = own === '.' ? '' : posix.join(own, '/');
  return found.flatMap(([path, status]) => {
    if (path === own) return [];
    if (path.startsWith(prefix)) return { name: path.slice(prefix.length), ...status };
    throw new WindlassError(
      'IO',
      `cannot ${task}: hadoop calls a file in it ${quoted(path)}; is its locale UTF-8?`,
    );
  });
}

/** The status of each path itself, not of its contents. Missing paths are left out. */
export async function statEach(
  hadoop: Hadoop,
  task: string,
  pathArguments: readonly string[],
  signal: AbortSignal,
): Promise<Statuses> {
  const found: Statuses = new Map();
  for (const group of inGroups(pathArguments, String))
    await ls(hadoop, task, ['-d', ...group], signal, found);
  return found;
}

async function ls(
  hadoop: Hadoop,
  task: string,
  words: readonly string[],
  signal: AbortSignal,
  found: Statuses = new Map(),
): Promise<Statuses> {
  const call = await hadoop.connect(task, signal);
  try {
    await hadoop.begin(call, `fs -ls ${words.join(' ')}\nstatus=$?\nprintf %s "$mark"\nexit $status`);
    const decoder = new StringDecoder();
    let rest = '';
    let previous: string | undefined;
    for (let chunk; (chunk = await call.output.read());) {
      const lines = (rest + decoder.write(chunk)).split('\n');
      rest = lines.pop()!;
      for (const line of lines) {
        const [, kind, size, time, path] = LINE.exec(line) ?? [];
        if (path !== undefined)
          found.set((previous = normalPath(path)), {
            isFolder: kind === 'd',
            size: Number(size),
            version: `${time} ${size}`,
          });
        else if (previous !== undefined && !/^Found \d+ items$/.test(line))
          throw new WindlassError(
            'IO',
            `cannot ${task}: the name ${quoted(`${previous}\n${line}`)} has a line break`,
          );
      }
    }
    if (call.output.isOver) await call.fail();
    await call.succeed(true);
    return found;
  } finally {
    await call.stop();
  }
}

/** Hadoop's exit status alone does not show that all of its input arrived. */
export function confirmLength(label: string, status: Status | undefined, sent: number): void {
  if (status?.size === sent && !status.isFolder) return;
  const kept = status ? `Hadoop kept ${status.size}` : 'Hadoop does not list the file';
  throw new WindlassError('IO', `cannot write ${label}: ${sent} bytes were sent, but ${kept}`);
}
