import type { RowGroup } from 'hyparquet';
import type { TargetColumn } from '../../../core/target-column.js';
import { MAGIC, MAX_FOOTER_BYTES, MIB } from '../limits.js';
import { MAX_BOUND_BYTES } from './bounds.js';
import { ByteWriter, writeMetadata } from './hyparquet-writer.js';
import { storageOf } from './storage.js';

/** The end of a file whose row groups lie one after another. */
export function footerOf(
  columns: readonly TargetColumn[],
  groups: readonly RowGroup[],
  warn: (message: string) => void,
): Buffer {
  let offset = BigInt(MAGIC.length);
  for (const { meta_data } of groups.flatMap((group) => group.columns)) {
    meta_data!.data_page_offset = offset;
    offset += meta_data!.total_compressed_size;
  }
  const elements = columns.map((column) => storageOf(column).element);
  const writer = new ByteWriter();
  const metadata = {
    version: 1,
    schema: [{ name: 'schema', num_children: elements.length }, ...elements],
    num_rows: groups.reduce((sum, { num_rows }) => sum + num_rows, 0n),
    row_groups: groups,
    // Java's reader ignores the statistics of a writer whose name has another form.
    created_by: 'windlass version 1.0.0 (build 0)',
    metadata_length: 0,
  };
  // The cast is needed because hyparquet-writer's types come from an older hyparquet.
  writeMetadata(writer, metadata as Parameters<typeof writeMetadata>[1], MAX_BOUND_BYTES);
  if (writer.offset > MAX_FOOTER_BYTES) {
    warn(
      `a Parquet footer is over ${MAX_FOOTER_BYTES / MIB} MiB, which Windlass will not read; write larger row groups or several files`,
    );
  }
  return Buffer.concat([writer.getBytes(), Buffer.from(MAGIC)]);
}
