import type { Codec } from '../../core/contracts/codec.js';
import type { Context } from '../../core/contracts/context.js';
import type { ListedFile, OpenFile } from '../../core/contracts/file-store.js';
import type { DecodedFile, Decoder } from '../../core/contracts/format.js';
import type { Rows } from '../../core/contracts/source.js';
import { decompressed } from '../../formats/compression.js';
import type { Origin } from '../../core/fault.js';

export interface SourceFile extends Pick<ListedFile, 'path'> {
  readonly origin: Origin;
  readonly codec: Codec | undefined;
  readonly range: DecodedFile['range'];
  /** Opens the file a second time while it is being read. */
  readonly reopen: () => Promise<OpenFile>;
}

/** Decodes files in turn, with one of them open at a time. */
export class FileReader {
  bytesRead = 0;
  /** The size of the file that was opened last. */
  size: number | undefined;
  private readonly opened: AsyncIterator<OpenFile>;
  private current: OpenFile | undefined;
  private rows: Rows | undefined;
  private index = 0;
  private isClosed = false;

  constructor(
    private readonly files: readonly SourceFile[],
    opened: AsyncIterable<OpenFile>,
    private readonly decode: Decoder,
    private readonly context: Context,
  ) {
    this.opened = opened[Symbol.asyncIterator]();
  }

  /** Returns the rows of the next file, if there is one. The previous file's rows must have been read. */
  async next(
    inferred: Pick<DecodedFile, 'columns' | 'inferOnly'>,
  ): Promise<(Rows & Pick<SourceFile, 'origin' | 'path'>) | undefined> {
    await this.closeCurrent();
    // Ask even after the last file, because a store may report an incomplete read only at the end.
    const next = await this.opened.next();
    if (next.done) return undefined;
    const { chunks, size, read, blockBytes } = (this.current = next.value);
    if (this.isClosed) await this.current.close();
    const file = this.files[this.index++]!;
    const { origin, codec } = file;
    const counted = this.counted(chunks);
    this.size = size;
    const rows = await this.decode(
      codec ? decompressed(counted, codec, origin.name) : counted,
      origin,
      this.context,
      {
        ...inferred,
        name: origin.name,
        range: file.range,
        reread: size === undefined ? undefined : () => bytesOf(file),
        ...(codec ? { size: undefined } : { size, blockBytes, read: read && this.countedRead(read) }),
      },
    );
    this.rows = rows;
    return { ...rows, origin, path: file.path };
  }

  /** It never fails. */
  async close(): Promise<void> {
    this.isClosed = true;
    await this.closeCurrent();
    await this.opened.return?.().catch(() => {});
  }

  private async closeCurrent(): Promise<void> {
    await Promise.all([this.rows?.close?.(), this.current?.close()]);
  }

  private async *counted(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      this.bytesRead += chunk.length;
      yield chunk;
    }
  }

  private countedRead(read: NonNullable<OpenFile['read']>): OpenFile['read'] {
    return (start, end) => {
      this.bytesRead += end - start;
      return read(start, end);
    };
  }
}

async function* bytesOf({ reopen, codec, origin }: SourceFile): AsyncGenerator<Buffer> {
  const file = await reopen();
  try {
    yield* codec ? decompressed(file.chunks, codec, origin.name) : file.chunks;
  } finally {
    await file.close();
  }
}
