import { posix } from 'node:path';
import { messageOf, WindlassError } from '../../../lib/core/errors.js';
import type { Hadoop } from './hadoop.js';
import { list, statEach, type Statuses } from './listing.js';
import { argumentOf, commandsFor, normalPath } from './paths.js';
import { stopWhenOrphaned } from './shell.js';
import { commandToMakeFolder } from './uploading.js';

/**
 * `-mv` has one destination, so each folder costs JVMs. With more folders than this, the small ones are copied instead.
 */
const MAX_RENAMED_FOLDERS = 4;

/** What can be copied in about the time that a JVM takes to start, and what each file adds to its bytes. */
const LIGHT_BYTES = 64 * 1024 * 1024;
const BYTES_PER_FILE = 8 * 1024 * 1024;

/** The moves into one existing folder. All names are relative to both the source and the target folder. */
interface FolderMove {
  /** Files, and whole folders that are new there. */
  readonly moved: Set<string>;
  readonly files: string[];
}

export async function moveEach(
  hadoop: Hadoop,
  from: string,
  to: string,
  names: readonly string[],
  signal: AbortSignal,
): Promise<void> {
  if (names.length === 0) return;
  const task = `move files into ${hadoop.labelOf(to)}`;
  const source = (name: string): string => posix.join(from, name);
  const target = (name: string): string => normalPath(posix.join(to, name));
  const places = [...new Set(['.', ...names.flatMap(pathPrefixes)])];
  const old = await statEach(
    hadoop,
    task,
    places.map((name) => argumentOf(target(name))),
    signal,
  );
  const moves = [...movesByFolder(names, old, target, (path) => hadoop.labelOf(path))];

  let renamed = moves;
  if (moves.length > MAX_RENAMED_FOLDERS) {
    const sizes = new Map((await list(hadoop, from, Infinity, signal)).map(({ name, size }) => [name, size]));
    const weightOf = ({ files }: FolderMove): number =>
      files.reduce((sum, name) => sum + (sizes.get(name) ?? 0) + BYTES_PER_FILE, 0);
    renamed = moves.filter(([, move]) => weightOf(move) > LIGHT_BYTES);
  }
  const commands = [
    ...(old.has(target('.')) ? [] : [commandToMakeFolder(to)]),
    ...renamed.flatMap(([folder, { moved, files }]) => [
      ...commandsFor(
        '-rm -f -skipTrash',
        files.map(target).filter((path) => old.has(path)),
      ),
      ...commandsFor('-mv', [...moved].map(source), argumentOf(target(folder))),
    ]),
    ...(renamed.length < moves.length
      ? [
          `fs -cp -f ${argumentOf(from, '*')} ${argumentOf(to)}`,
          `fs -rm -r -skipTrash ${argumentOf(from, '*')}`,
        ]
      : []),
  ];
  const call = await hadoop.connect(task, signal);
  await hadoop.runOn(call, stopWhenOrphaned(commands.join(' &&\n'))).catch((cause: unknown) => {
    const message = `${messageOf(cause)}; the files that were not moved are in ${hadoop.labelOf(from)}`;
    throw new WindlassError('COMMIT_UNKNOWN', message, { cause });
  });
}

/** For `a/b/c`, returns `a`, `a/b` and `a/b/c`. */
function pathPrefixes(name: string): string[] {
  return name.split('/').map((_, at, parts) => parts.slice(0, at + 1).join('/'));
}

function movesByFolder(
  names: readonly string[],
  old: Statuses,
  target: (name: string) => string,
  labelOf: (path: string) => string,
): Map<string, FolderMove> {
  const moves = new Map<string, FolderMove>();
  for (const name of names) {
    const steps = pathPrefixes(name);
    const obstacle = ['.', ...steps].find((step) => old.get(target(step))?.isFolder === (step === name));
    if (obstacle !== undefined) {
      const problem = obstacle === name ? 'it is a folder' : `${labelOf(target(obstacle))} is a file`;
      throw new WindlassError('IO', `cannot write ${labelOf(target(name))}: ${problem}`);
    }
    const moved = steps.find((step) => !old.has(target(step))) ?? name;
    const folder = posix.dirname(moved);
    const move = moves.get(folder) ?? { moved: new Set<string>(), files: [] };
    moves.set(folder, move);
    move.moved.add(moved);
    move.files.push(name);
  }
  return moves;
}
