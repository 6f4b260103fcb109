import { crc32 } from 'node:zlib';
import type { ColumnMetaData } from 'hyparquet';
import type { Codec } from '../codecs.js';
import { Bounds } from './bounds.js';
import { ByteWriter, writePageHeader } from './hyparquet-writer.js';
import { type LoadedBatch, PageBuilder } from './page-builder.js';
import type { Storage } from './storage.js';

const PAGE_BYTES = 256 * 1024;
const EMPTY = new Uint8Array(0);

/** Runs work in the background, in any order. */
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
    this.bounds = new Bounds(storage);
  }

  /** Returns the bytes that the cells took, counting one for each to say whether it is NULL. */
  add(loaded: LoadedBatch, column: number): number {
    const { page } = this;
    const before = page.used;
    page.add(loaded, column);
    return page.used - before + loaded.batch.rows;
  }

  get isPageFull(): boolean {
    return this.page.used + this.page.rows >= PAGE_BYTES;
  }

  endPage(): void {
    const { page } = this;
    const { rows } = page;
    if (rows === 0) return;
    this.rows += rows;
    this.nulls += page.nulls;
    this.bounds.widen(page.values);
    const body = page.take();
    const at = this.parts.push(EMPTY, EMPTY) - 2;
    this.enqueue(async () => {
      const stored = await this.codec.compress(body);
      const header = pageHeader(rows, body.length, stored);
      this.parts.splice(at, 2, header, stored);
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
