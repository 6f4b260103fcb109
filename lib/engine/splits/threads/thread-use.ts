import { availableParallelism } from 'node:os';
import type { Endpoint } from '../../../endpoints/endpoint.js';
import { formatNameOf } from '../../../formats/choose-format.js';
import type { Transfer } from '../../spec.js';

// Each thread compiles the code again, and each split goes through a file. A serial run already keeps more than one
// core busy, so threads win that back only on a large source, and only if reading it is most of the work.

const MIB = 1024 * 1024;

/** Divided by the number of threads, the size from which they are as fast as a serial run. */
const BREAK_EVEN_BYTES = 512 * MIB;
const LEAST_REMOTE_TABLE_BYTES = 32 * MIB;

/** Splits double the CPU time of a copy that only reads and writes text. */
const LEAST_THREADS_FOR_TEXT = 4;

const LOCAL_DATABASE = /^sqlite:|^[^/]*\/\/(?:[^/]*@)?(?:localhost|127\.[\d.]+|\[::1\])?(?:[:/?]|$)/i;

export interface ThreadUse {
  readonly threads: number;
  /** A smaller source is read serially. It is Infinity if every source is. */
  readonly leastBytes: number;
}

/** What `parallel` comes to. It is followed as it is if the user has asked for splits in another way too. */
export function threadUseOf(
  { source, target, transform, spec }: Transfer,
  cores = availableParallelism(),
): ThreadUse {
  const { parallel = 1, splitBytes, resume } = spec.splits!;
  if (splitBytes !== undefined || resume) return { threads: parallel, leastBytes: 0 };
  // A thread that waits for another machine needs no core here.
  if (source.kind === 'file' && source.storeName) return { threads: parallel, leastBytes: 0 };
  if (source.kind === 'table' && !LOCAL_DATABASE.test(source.databaseLabel))
    return { threads: parallel, leastBytes: LEAST_REMOTE_TABLE_BYTES };

  const threads = Math.min(parallel, cores);
  const hasParquet =
    isParquet(source, spec.source.options.format) || isParquet(target, spec.target.options.format);
  let leastThreads = hasParquet ? 2 : LEAST_THREADS_FOR_TEXT;
  if (transform) leastThreads = 2;
  // The one connection that loads a table is the limit.
  else if (target.kind === 'table') leastThreads = Infinity;
  return { threads, leastBytes: threads < leastThreads ? Infinity : BREAK_EVEN_BYTES / threads };
}

function isParquet(endpoint: Endpoint, format: string | undefined): boolean {
  return endpoint.kind === 'file' && formatNameOf(endpoint, format, undefined) === 'parquet';
}
