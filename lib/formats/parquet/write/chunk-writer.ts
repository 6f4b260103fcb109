import { crc32 } from 'node:zlib';
import type { ColumnMetaData } from 'hyparquet';
import { ByteWriter } from 'hyparquet-writer';
import type { Batch } from '../../../core/batch.js';
import type { Codec } from '../codecs.js';
import { Bounds } from './bounds.js';
import { writePageHeader } from './hyparquet-writer.js';
import { PageBuilder } from './page-builder.js';
import type { Bytes } from '../bytes.js';
import type { Storage } from './storage.js';

const PAGE_BYTES = 256 * 1024;

/** Runs work after all that was given before it. */
export type Enqueue = (work: () => Promise<void>) => void;

/** One column of a row group, compressed a page at a time. */
export class ChunkWriter {
  /** Headers and pages in turn, once the queue has run. */
  readonly parts: Uint8Array[] = [];
  private readonly page: PageBuilder;
  private readonly bounds: Bounds;
  private rows = 0;
  private nulls = 0;
  private plainBytes = 0;
  private storedBytes = 0;

  constructor(
    private readonly storage: Storage,
    private readonly codec: Codec,
    private readonly enqueue: Enqueue,
  ) {
    this.page = new PageBuilder(storage);
    this.bounds = new Bounds(storage.order);
  }

  /** Returns the bytes that the cells took, counting one for each to say whether it is NULL. */
  add(batch: Batch, text: Bytes, column: number): number {
    const { page } = this;
    const before = page.used;
    page.add(batch, text, column);
    const added = page.used - before + batch.rows;
    if (page.used + page.rows >= PAGE_BYTES) this.endPage();
    return added;
  }

  endPage(): void {
    const { page } = this;
    const { rows } = page;
    if (rows === 0) return;
    this.rows += rows;
    this.nulls += page.nulls;
    this.bounds.widen(page, page.used);
    const body = page.take();
    this.enqueue(async () => {
      const stored = await this.codec.compress(body);
      const header = pageHeader(rows, body.length, stored);
      this.parts.push(header, stored);
      this.plainBytes += header.length + body.length;
      this.storedBytes += header.length + stored.length;
    });
  }

  /** Its entry in the footer, once the queue has run. The footer sets the offset. */
  describe(): ColumnMetaData {
    const { name, type } = this.storage.element;
    return {
      type,
      encodings: ['PLAIN', 'RLE'],
      path_in_schema: [name],
      codec: this.codec.name,
      num_values: BigInt(this.rows),
      total_uncompressed_size: BigInt(this.plainBytes),
      total_compressed_size: BigInt(this.storedBytes),
      data_page_offset: 0n,
      statistics: { null_count: BigInt(this.nulls), ...this.bounds.statistics },
    };
  }
}

function pageHeader(rows: number, size: number, stored: Buffer): Uint8Array {
  const writer = new ByteWriter(64);
  writePageHeader(writer, {
    type: 'DATA_PAGE',
    uncompressed_page_size: size,
    compressed_page_size: stored.length,
    crc: crc32(stored) | 0,
    data_page_header: {
      num_values: rows,
      encoding: 'PLAIN',
      definition_level_encoding: 'RLE',
      repetition_level_encoding: 'RLE',
    },
  });
  return writer.getBytes();
}
