import { Batch, BATCH_BYTES, likelyRows } from '../../../lib/core/batch.js';
import { WindlassError } from '../../../lib/core/errors.js';
import type { Origin } from '../../../lib/core/fault.js';
import { TuplesEnd } from '../../../lib/core/kernel-codes.js';
import { areas, asInt32s, kernelFunction, kernelResults } from '../../../lib/core/kernel.js';
import { BINARY_HEADER } from './binary-formats.js';

const readTuples = kernelFunction<TuplesEnd>('readTuples');

/** Parses the binary format of COPY TO, as `mergeMessages` leaves it, into batches of canonical cells. */
export async function* binaryCopyBatches(
  arrivals: AsyncIterable<readonly Buffer[]>,
  formats: Uint8Array,
  origin: Origin,
): AsyncGenerator<Batch> {
  const width = formats.length;
  const malformed = (): Error =>
    new WindlassError('DATABASE', `${origin.name}: the server's COPY data is malformed`);
  let pending: Buffer[] = [];
  let size = 0;
  let headerBytes = BINARY_HEADER.length;
  let readAt = BATCH_BYTES;
  let rowsRead = 0;
  let bytesPerRow = 1;
  /** The room for text, as a multiple of the input. Only numerics with many zeros need more. */
  let growth = 3;

  /** Reads some rows from the start of the pending input, and returns them with the reason for stopping. */
  function take(): [Batch, TuplesEnd] {
    const mostRows = likelyRows(size, bytesPerRow, width);
    const room = Math.min(growth * size + 64 * width, 2 ** 31 - 1);
    const [input, codes, offsets, text] = areas(size, width, 8 * width * mostRows, room);
    pending.reduce((at, piece) => at + piece.copy(input, at), 0);
    if (headerBytes > 0 && !BINARY_HEADER.equals(input.subarray(0, headerBytes))) throw malformed();
    codes.set(formats);
    const end = readTuples(
      input.byteOffset + headerBytes,
      input.byteOffset + size,
      codes.byteOffset,
      width,
      text.byteOffset,
      text.byteOffset + room,
      offsets.byteOffset,
      mostRows,
    );
    const [rows, inputEnd, textEnd, needed] = kernelResults();
    const scanned = inputEnd - input.byteOffset;
    pending = [Buffer.from(input.subarray(scanned))];
    size -= scanned;
    headerBytes = 0;
    // Waiting for twice the unfinished tuple keeps the work linear where it has many long values.
    readAt = Math.max(BATCH_BYTES, needed, 2 * size);
    if (rows > 0) bytesPerRow = scanned / rows;
    growth = end === TuplesEnd.Text && rows === 0 ? 4 * growth : 3;

    const used = textEnd - text.byteOffset;
    // The spare room is for rewritten cells.
    const bytes = Buffer.allocUnsafe(used + Math.min(used >> 3, 1 << 16));
    text.copy(bytes, 0, 0, used);
    const cells = asInt32s(offsets).slice(0, 2 * rows * width);
    const lines = new Float64Array(rows);
    for (let row = 0; row < rows; row++) lines[row] = ++rowsRead;
    return [new Batch({ origin, width, rows, bytes, used, cells, lines }), end];
  }

  function* drain(isFinal: boolean): Generator<Batch> {
    for (;;) {
      const [batch, end] = take();
      if (end === TuplesEnd.Malformed || (isFinal && end === TuplesEnd.Input)) throw malformed();
      if (batch.rows > 0) yield batch;
      if (end === TuplesEnd.Input || end === TuplesEnd.Trailer) return;
    }
  }

  for await (const chunks of arrivals) {
    for (const chunk of chunks) {
      pending.push(chunk);
      size += chunk.length;
      if (size >= readAt) yield* drain(false);
    }
  }
  yield* drain(true);
}
