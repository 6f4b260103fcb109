import type { RowGroup } from 'hyparquet';
import type { Piece } from '../../../core/contracts/format.js';
import type { Batch } from '../../../core/batch.js';
import type { TargetColumn } from '../../../core/target-column.js';
import { bytesOf } from '../bytes.js';
import type { Codec } from '../codecs.js';
import { MIB } from '../limits.js';
import { ChunkWriter } from './chunk-writer.js';
import { type Storage, storageOf } from './storage.js';

/** Makes row groups, one at a time. */
export class GroupWriter {
  rows = 0;
  bytes = 0;
  private readonly storages: readonly Storage[];
  private chunks: ChunkWriter[] = [];
  /** Pages are compressed one at a time, since a wide table would else open thousands of compressors. */
  private queue = Promise.resolve();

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
    const text = bytesOf(batch.bytes);
    this.chunks.forEach((chunk, column) => (this.bytes += chunk.add(batch, text, column)));
    this.rows += batch.rows;
  }

  async endGroup(): Promise<Iterable<Piece>> {
    const chunks = this.chunks.splice(0);
    for (const chunk of chunks) chunk.endPage();
    await this.queue;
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
    this.queue = this.queue.then(work);
    // A failure is thrown at the end of the group.
    this.queue.catch(() => {});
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
