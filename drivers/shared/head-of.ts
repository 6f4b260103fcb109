import { peek } from '../../lib/core/peek.js';

export interface Head {
  /** All of the chunks, if they are within the limit. */
  readonly whole: Buffer[] | undefined;
  /** All of the chunks, whatever their size. */
  readonly chunks: AsyncIterable<Buffer>;
}

/** Reads a file until it ends or has more than `limit` bytes. */
export async function headOf(source: AsyncIterable<Buffer>, limit: number): Promise<Head> {
  const head: Buffer[] = [];
  let size = 0;
  const chunks = await peek(source, (chunk) => {
    head.push(chunk);
    return (size += chunk.length) <= limit;
  });
  return { whole: size <= limit ? head : undefined, chunks };
}
