import { deserialize, serialize } from 'node:v8';
import type { Piece } from '../../core/contracts/format.js';
import type { Batch } from '../../core/batch.js';
import { ChunkReader } from '../../core/chunk-reader.js';
import { WindlassError } from '../../core/errors.js';
import type { Fault, Origin } from '../../core/fault.js';
import type { TaskFailure } from './failure.js';

// A part is what a task makes of a split: frames, each a length and a value in V8's format, which later versions of
// Node keep reading. Parts are kept for a resume, so a change here needs a new version of the state.

const LENGTH_BYTES = 4;

export interface Reject {
  readonly origin: Origin;
  readonly line: number;
  readonly fault: Fault;
}

export type Frame =
  | ({ readonly kind: 'piece' } & Piece)
  | { readonly kind: 'rejects'; readonly rejects: readonly Reject[] }
  | ({
      readonly kind: 'batch';
      readonly origins: readonly Origin[];
      /** The index of each row's origin, if there are several. */
      readonly indexes?: Uint32Array;
    } & Pick<Batch, 'width' | 'rows' | 'bytes' | 'cells' | 'lines' | 'spans'>);

/** Version 1 of the state has a frame for each bad row. */
type StoredFrame = Frame | ({ readonly kind: 'reject' } & Reject);

/** How a task ended, as plain JSON. */
export interface TaskResult {
  /** The rows taken from the source. */
  readonly read: number;
  /** The length of the part, and its CRC-32. */
  readonly size: number;
  readonly checksum: number;
  /** Each warning with its count of values, or 0. */
  readonly notes: readonly (readonly [string, number])[];
  /** How each ambiguous spelling was read. */
  readonly assumed: readonly (readonly [string, string])[];
  /** What ended it after the part's last frame. */
  readonly failure?: TaskFailure;
}

export interface Part {
  readonly outcome: TaskResult;
  readonly chunks: AsyncIterable<Buffer>;
}

export function bytesOf(frame: Frame): [length: Buffer, value: Buffer] {
  const value = serialize(frame);
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32LE(value.length);
  return [length, value];
}

export async function* framesOf({ outcome, chunks }: Part): AsyncGenerator<Frame> {
  const reader = new ChunkReader(chunks);
  const take = async (length: number): Promise<Buffer> => {
    const bytes = await reader.take(length);
    if (bytes.length < length) throw new WindlassError('IO', 'the staged rows of a split are cut short');
    return bytes;
  };
  try {
    while (reader.position < outcome.size) {
      const frame = deserialize(await take((await take(LENGTH_BYTES)).readUInt32LE())) as StoredFrame;
      yield frame.kind === 'reject' ? { kind: 'rejects', rejects: [frame] } : frame;
    }
  } finally {
    await reader.close();
  }
}
