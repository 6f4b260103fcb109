import { posix } from 'node:path';
import type { Hadoop } from './hadoop.js';
import { argumentOf, isPlain, normalPath } from './paths.js';
import { shellQuote } from './shell.js';

/**
 * A path, mirrored in the work folder of a script. `-put` merges such a tree into what exists, and takes the names in
 * it as they are. That is the only way to have Hadoop make a name that looks like a glob.
 */
interface Mirror {
  /** Its place in the work folder. */
  readonly local: string;
  /** The command that uploads the tree. */
  readonly put: string;
}

/** The path must have a name, unlike `/` and `.`. */
export function mirrorOf(path: string, tree = 'tree'): Mirror {
  const [, start = '', below = ''] = /^(\/|(?:\.\.\/)*)(.*)$/s.exec(normalPath(path))!;
  // The local source is a URI.
  const uri = `"$(printf %s "$work" | sed 's/%/%25/g; s/ /%20/g')"/${tree}`;
  const put = `fs -put ${uri}/${shellQuote(encodeURIComponent(below.split('/')[0]!))} ${argumentOf(start)}`;
  return {
    local: posix.join(tree, below),
    put: start === '/' ? put : `fs -mkdir -p ${argumentOf(start)} </dev/null && ${put}`,
  };
}

/** The shell argument for a path in the work folder. */
export function inWorkFolder(path: string): string {
  return `"$work"/${shellQuote(path)}`;
}

export function commandToMakeFolder(path: string): string {
  if (isPlain(path)) return `fs -mkdir -p ${argumentOf(path)}`;
  const { local, put } = mirrorOf(path);
  return `make_work_folder && mkdir -p ${inWorkFolder(local)} && ${put}`;
}

/** Streams a new file to Hadoop, making its folders. It resolves to the number of bytes sent. */
export async function upload(
  hadoop: Hadoop,
  task: string,
  path: string,
  chunks: AsyncIterable<Buffer>,
  signal: AbortSignal,
): Promise<number> {
  let sent = 0;
  async function* counted(): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      sent += chunk.length;
      yield chunk;
    }
  }
  await hadoop.run(task, commandToUpload(path), signal, counted());
  return sent;
}

function commandToUpload(path: string): string {
  if (isPlain(path)) return `fs -put - ${argumentOf(path)}`;
  const { local, put } = mirrorOf(path);
  // Standard input may be a socket, which cannot be opened by name as a pipe can.
  return `make_work_folder && mkdir -p ${inWorkFolder(posix.dirname(local))} &&
    ln -s /dev/stdin ${inWorkFolder(local)} && cat | { ${put}; }`;
}
