import { Batch, BATCH_BYTES, likelyRows } from '../../../lib/core/batch.js';
import { WindlassError } from '../../../lib/core/errors.js';
import type { Origin } from '../../../lib/core/fault.js';
import { type BinaryFormat, TuplesEnd } from '../../../lib/core/kernel-codes.js';
import { areas, asInt32s, kernelFunction, kernelResults } from '../../../lib/core/kernel.js';
import { LONG_CELL_BYTES } from '../../../lib/core/long-cells.js';
import { BINARY_HEADER } from './binary-formats.js';
import { canBeLong, LongValues } from './long-values.js';

const readTuples = kernelFunction<TuplesEnd>('readTuples');

/** Parses the binary format of COPY TO, as `mergeMessages` leaves it, into batches of canonical cells. */
export async function* binaryCopyBatches(
  arrivals: AsyncIterable<readonly Buffer[]>,
  formats: readonly BinaryFormat[],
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
  /** Present if the next row has any. */
  let longValues: LongValues | undefined;

  /** Reads some rows from the start of the pending input, and returns them with the reason for stopping. */
  function take(): [Batch, TuplesEnd] {
    const mostRows = longValues ? 1 : likelyRows(size, bytesPerRow, width);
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
    const [rows, inputEnd, textEnd, valueAt, valueBytes, column] = kernelResults();
    const scanned = inputEnd - input.byteOffset;
    pending = [Buffer.from(input.subarray(scanned))];
    size -= scanned;
    headerBytes = 0;
    const rowsLongValues = rows > 0 ? longValues : undefined;
    if (rows > 0) longValues = undefined;
    const isLong = valueBytes >= LONG_CELL_BYTES && canBeLong(formats[column]!);
    if (isLong) divert(valueAt, valueBytes, column);
    // Waiting for twice the unfinished tuple keeps the work linear where it has many long values.
    readAt = Math.max(BATCH_BYTES, isLong ? 0 : valueAt + valueBytes, 2 * size);
    if (rows > 0) bytesPerRow = scanned / rows;
    growth = end === TuplesEnd.Text && rows === 0 ? 4 * growth : 3;

    const used = textEnd - text.byteOffset;
    // The spare room is for rewritten cells.
    const bytes = Buffer.allocUnsafe(used + Math.min(used >> 3, 1 << 16));
    text.copy(bytes, 0, 0, used);
    const cells = asInt32s(offsets).slice(0, 2 * rows * width);
    const lines = new Float64Array(rows);
    for (let row = 0; row < rows; row++) lines[row] = ++rowsRead;
    const batch = new Batch({ origin, width, rows, bytes, used, cells, lines });
    return [rowsLongValues?.joinedWith(batch) ?? batch, end];
  }

  /** Sends the unfinished value of the pending tuple to `longValues`, and leaves NULL in its place. */
  function divert(valueAt: number, valueBytes: number, column: number): void {
    const tuple = pending[0]!;
    longValues ??= new LongValues(width);
    longValues.start(column, formats[column]!, valueBytes);
    longValues.take(tuple.subarray(valueAt));
    tuple.writeInt32BE(-1, valueAt - 4);
    pending = [tuple.subarray(0, valueAt)];
    size = valueAt;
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
    for (const arrived of chunks) {
      const chunk = longValues?.take(arrived) ?? arrived;
      if (chunk.length === 0) continue;
      pending.push(chunk);
      size += chunk.length;
      if (size >= readAt) yield* drain(false);
    }
  }
  yield* drain(true);
}
