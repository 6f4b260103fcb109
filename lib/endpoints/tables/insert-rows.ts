import type { Context } from '../../core/contracts/context.js';
import type { Database, Loader } from '../../core/contracts/database.js';
import { failedAs } from '../../core/contracts/server-error.js';
import { type Batch, BATCH_BYTES } from '../../core/batch.js';
import { faultError } from '../../core/fault.js';
import { faultOf, isolateBadRows } from './bad-rows.js';

/** How many batches' line numbers are kept for error messages. It is far more than the network can buffer. */
const REMEMBERED_BATCHES = 256;

/** Enough that the pause between two statements is a small part of the whole. */
const MOST_BATCHES_PER_GROUP = 8;

/** Sends batches through a loader, and reports a row that the server refuses with its line in the source. */
export async function insertRows(
  database: Database,
  loader: Loader,
  batches: AsyncIterable<Batch>,
  context: Context,
): Promise<number> {
  if (loader.batchesPerCall === Infinity && !context.rejectsRows) return insertAsOne(loader, batches);
  const mostBatches = Math.min(loader.batchesPerCall, MOST_BATCHES_PER_GROUP);
  // A refused row has its whole group sent again, so groups are small while the server refuses rows.
  let groupSize = mostBatches;
  let written = Promise.resolve(0);
  let group: Batch[] = [];

  // The server works on one group while the next is gathered.
  async function send(): Promise<void> {
    const before = await written;
    const rows = rowsIn(group);
    written = insertGroup(database, loader, group, context).then((count) => {
      groupSize = count < rows ? 1 : Math.min(2 * groupSize, mostBatches);
      return before + count;
    });
    written.catch((error: unknown) => context.fail(error));
    group = [];
  }

  for await (const batch of batches) {
    // A batch may be far larger than usual, for the sake of one long record.
    if (group.push(batch) >= groupSize || batch.used > 2 * BATCH_BYTES) await send();
  }
  await send();
  return written;
}

function rowsIn(group: readonly Batch[]): number {
  return group.reduce((sum, batch) => sum + batch.rows, 0);
}

/** A generator declared per call would get a prototype in old space, and keep the group's buffers with it. */
function* slices(group: readonly Batch[], from: number, to: number): Generator<Batch> {
  let first = 0;
  for (const batch of group) {
    const [start, end] = [Math.max(from - first, 0), Math.min(to - first, batch.rows)];
    if (start < end) yield batch.slice(start, end);
    first += batch.rows;
  }
}

function insertGroup(
  database: Database,
  loader: Loader,
  group: readonly Batch[],
  context: Context,
): Promise<number> {
  return isolateBadRows(database, 0, rowsIn(group), {
    apply: (from, to) => loader.load(slices(group, from, to)),
    refuse(row, error) {
      const [bad] = slices(group, row, row + 1);
      return context.reject(bad!.origin, bad!.lines[0]!, faultOf(error), () => bad!.originalText(0));
    },
  });
}

async function insertAsOne(loader: Loader, batches: AsyncIterable<Batch>): Promise<number> {
  const recent: (Pick<Batch, 'origin' | 'rows'> & { first: number; lines: Float64Array })[] = [];
  let sent = 0;

  async function* remembered(): AsyncGenerator<Batch> {
    for await (const batch of batches) {
      const { origin, rows, lines } = batch;
      if (recent.push({ origin, rows, lines, first: sent }) > REMEMBERED_BATCHES) recent.shift();
      sent += rows;
      yield batch;
    }
  }

  try {
    return await loader.load(remembered());
  } catch (error) {
    if (!failedAs('data', error) || error.row === undefined) throw error;
    const { row } = error;
    const batch = recent.find(({ first, rows }) => row >= first && row < first + rows);
    throw batch ? faultError(batch.origin, batch.lines[row - batch.first]!, faultOf(error)) : error;
  }
}
