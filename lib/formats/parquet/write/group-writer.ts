import type { RowGroup } from 'hyparquet';
import type { Piece } from '../../../core/contracts/format.js';
import type { Batch } from '../../../core/batch.js';
import type { TargetColumn } from '../../../core/target-column.js';
import type { Codec } from '../codecs.js';
import { MIB } from '../limits.js';
import { ChunkWriter } from './chunk-writer.js';
import { loaded } from './page-builder.js';
import { type Storage, storageOf } from './storage.js';

/** The most pages that are compressed at once. A wide table would else open thousands of compressors. */
const QUEUES = 4;

/** Makes row groups, one at a time. */
export class GroupWriter {
  rows = 0;
  bytes = 0;
  private readonly storages: readonly Storage[];
  private chunks: ChunkWriter[] = [];
  private readonly queues = Array.from({ length: QUEUES }, () => Promise.resolve());

  constructor(
    columns: readonly TargetColumn[],
    private readonly codec: Codec,
  ) {
    this.storages = columns.map(storageOf);
  }

  add(batch: Batch): void {
    if (this.rows === 0) {
      this.chunks = this.storages.map((it) => new ChunkWriter(it, this.codec, (work) => this.enqueue(work)));
    }
    const cells = loaded(batch);
    this.chunks.forEach((chunk, column) => (this.bytes += chunk.add(cells, column)));
    // Ending a page reuses the kernels' memory, so it waits until every column is added.
    for (const chunk of this.chunks) if (chunk.isPageFull) chunk.endPage();
    this.rows += batch.rows;
  }

  async endGroup(): Promise<IterableIterator<Piece>> {
    const chunks = this.chunks.splice(0);
    for (const chunk of chunks) chunk.endPage();
    await Promise.all(this.queues);
    const columns = chunks.map((chunk) => ({ file_offset: 0n, meta_data: chunk.describe() }));
    const total_byte_size = columns.reduce(
      (sum, { meta_data }) => sum + meta_data.total_uncompressed_size,
      0n,
    );
    const entry = { columns, total_byte_size, num_rows: BigInt(this.rows) };
    this.rows = this.bytes = 0;
    return joined(
      chunks.flatMap(({ parts }) => parts.splice(0)),
      entry,
    );
  }

  private enqueue(work: () => Promise<void>): void {
    const queue = this.queues.shift()!.then(work);
    this.queues.push(queue);
    // A failure is thrown at the end of the group.
    queue.catch(() => {});
  }
}

/** Joins small parts, so that a store does not get a write for each header. It releases the parts as it goes. */
function* joined(parts: Uint8Array[], entry: RowGroup): Generator<Piece> {
  while (parts.length > 0) {
    let count = 0;
    for (let size = 0; count < parts.length && size < MIB / 4; count++) size += parts[count]!.length;
    const bytes = Buffer.concat(parts.splice(0, count));
    yield parts.length > 0 ? { bytes, rows: 0 } : { bytes, rows: Number(entry.num_rows), entry };
  }
}
