import { isUtf8 } from 'node:buffer';
import { BYTE_ORDER_MARK, startsWithBytes } from '../core/ascii.js';
import { type Batch, BATCH_BYTES, NULL } from '../core/batch.js';
import type { Charset } from '../core/contracts/charset.js';
import type { Fault } from '../core/fault.js';
import { advice } from '../core/options/advice.js';
import { interruptible } from './interruptible.js';

/** A text file as UTF-8 without its byte-order mark, in pieces no larger than a batch. */
export function textInput(
  chunks: AsyncIterable<Buffer>,
  charset: Charset | undefined,
  signal: AbortSignal,
): AsyncIterable<Buffer> {
  return interruptible(decoded(chunks, charset), signal);
}

async function* decoded(chunks: AsyncIterable<Buffer>, charset: Charset | undefined): AsyncGenerator<Buffer> {
  let head: Buffer | undefined = Buffer.alloc(0);
  for await (let chunk of charset ? charset.decode(pieces(chunks)) : chunks) {
    if (head) {
      chunk = head = Buffer.concat([head, chunk]);
      if (head.length < BYTE_ORDER_MARK.length) continue;
      if (startsWithBytes(head, 0, head.length, BYTE_ORDER_MARK))
        chunk = head.subarray(BYTE_ORDER_MARK.length);
      head = undefined;
    }
    yield* split(chunk);
  }
  if (head) yield head;
}

async function* pieces(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) yield* split(chunk);
}

function* split(chunk: Buffer): Generator<Buffer> {
  for (let start = 0; start < chunk.length; start += BATCH_BYTES)
    yield chunk.subarray(start, start + BATCH_BYTES);
}

/** Marks the rows that have bytes which are invalid in the charset. */
export function refuseInvalidText(
  batch: Batch,
  names: readonly string[],
  charset: Charset | undefined,
): void {
  const { bytes, cells, width } = batch;
  // Test the source text and not the cells, because two broken halves in adjacent cells could form a valid character.
  if (batch.spans && isUtf8(bytes.subarray(0, batch.spans[2 * batch.rows - 1]))) return;
  for (let cell = 0; cell < batch.rows * width; cell++) {
    const start = cells[2 * cell]!;
    if (start === NULL || isUtf8(bytes.subarray(start, cells[2 * cell + 1]))) continue;
    const fault: Fault = {
      code: 'BAD_VALUE',
      column: names[cell % width],
      value: batch.text(2 * cell)!,
      reason: `is not valid ${charset?.name ?? 'UTF-8'}; to give the file's character set, ${advice('in', 'charset', 'NAME')}`,
    };
    // A wrong charset may also cause a wrong field count. Replace that fault, because this one gives the cause.
    const row = Math.floor(cell / width);
    if (batch.faults.get(row)?.code !== 'BAD_VALUE') batch.faults.set(row, fault);
  }
}
