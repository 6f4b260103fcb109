import { LF } from '../../../lib/core/ascii.js';
import { Batch, BATCH_BYTES, likelyRows } from '../../../lib/core/batch.js';
import type { Origin } from '../../../lib/core/fault.js';
import { areas, asInt32s, kernelFunction, kernelResults } from '../../../lib/core/kernel.js';

/** The byte that each letter after a backslash stands for. COPY TO writes no other escapes. */
const UNESCAPED = Uint8Array.from({ length: 256 }, (_, byte) => byte);
for (const [letter, byte] of Object.entries({ b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 })) {
  UNESCAPED[letter.charCodeAt(0)] = byte;
}

const scanRows = kernelFunction('scanTextRows');

/** Parses the text format of COPY TO, as `mergeMessages` leaves it, into batches. */
export async function* copyTextBatches(
  arrivals: AsyncIterable<readonly Buffer[]>,
  width: number,
  origin: Origin,
): AsyncGenerator<Batch> {
  let pending: Buffer[] = [];
  let size = 0;
  let rowsRead = 0;
  let bytesPerRow = 1;

  function takeBatch(): Batch {
    const rowBytes = 8 * width;
    const room = rowBytes * likelyRows(size, bytesPerRow, width);
    const [input, unescaped, text, offsets] = areas(size, UNESCAPED.length, size, room);
    pending.reduce((at, piece) => at + piece.copy(input, at), 0);
    unescaped.set(UNESCAPED);
    scanRows(
      input.byteOffset,
      input.byteOffset + input.lastIndexOf(LF) + 1,
      unescaped.byteOffset,
      text.byteOffset,
      offsets.byteOffset,
      offsets.byteOffset + room,
    );
    const [inputEnd, textEnd, offsetsEnd] = kernelResults();

    const rows = (offsetsEnd - offsets.byteOffset) / rowBytes;
    const used = textEnd - text.byteOffset;
    // The spare room is for rewritten cells.
    const bytes = Buffer.allocUnsafe(used + Math.min(size >> 3, 1 << 16));
    text.copy(bytes, 0, 0, used);
    const cells = asInt32s(offsets).slice(0, 2 * rows * width);
    const lines = new Float64Array(rows);
    for (let row = 0; row < rows; row++) lines[row] = ++rowsRead;

    const scanned = inputEnd - input.byteOffset;
    pending = [Buffer.from(input.subarray(scanned))];
    size -= scanned;
    bytesPerRow = scanned / rows;
    return new Batch({ origin, width, rows, bytes, used, cells, lines });
  }

  function* drain(): Generator<Batch> {
    while (pending.some((piece) => piece.includes(LF))) yield takeBatch();
  }

  for await (const chunks of arrivals) {
    for (const chunk of chunks) {
      pending.push(chunk);
      size += chunk.length;
      if (size >= BATCH_BYTES && chunk.includes(LF)) yield* drain();
    }
  }
  yield* drain();
}
