import { BACKSLASH, byteSet, LF, TAB } from '../../core/ascii.js';
import type { Batch } from '../../core/batch.js';
import { BatchBuilder } from '../../core/batch-builder.js';
import { type Fault, faultError, type Origin } from '../../core/fault.js';
import { MAX_COLUMNS } from '../../core/types.js';
import { viewOf } from '../../core/words.js';
import { TOO_MANY_FIELDS, wrongFieldCount } from '../csv/faults.js';
import type { RecordLimit } from '../record-limit.js';

export const NULL_LETTER = 0x4e;

/** These bytes are escaped by a backslash before the raw byte. */
export const ESCAPED = byteSet(TAB, LF, BACKSLASH);

const CUT_SHORT: Fault = {
  code: 'BAD_RECORD',
  reason: 'the record has no line end, so the file may be cut short',
};
const BAD_ESCAPE: Fault = {
  code: 'BAD_RECORD',
  reason: String.raw`a backslash may only come before a raw tab, line feed or backslash, or in the cell \N`,
};

/** The first record comes in a batch of its own, and sets the number of columns unless `stated` does. */
export async function* parseTsv(
  chunks: AsyncIterable<Buffer>,
  origin: Origin,
  stated: number | undefined,
  limit: RecordLimit,
): AsyncGenerator<Batch> {
  const tooLong: Fault = { code: 'BAD_RECORD', reason: `the record is longer than ${limit.description}` };
  let builder: BatchBuilder | undefined;
  let width = 0;
  let line = 1;
  /** The line feeds inside the record that is being read. */
  let breaks = 0;
  let pending: Buffer[] = [];
  let size = 0;

  function* takeRecords(text: Buffer, searched: number): Generator<Batch> {
    const view = viewOf(text);
    let start = 0;
    for (let end = searched - 1; (end = text.indexOf(LF, end + 1)) >= 0;) {
      if (isEscaped(text, start, end)) {
        breaks++;
        continue;
      }
      if (end - start > limit.bytes) throw faultError(origin, line, tooLong);
      const isFirst = !builder;
      if (isFirst) width = stated ?? countFields(text, end);
      if (width > MAX_COLUMNS) throw faultError(origin, line, TOO_MANY_FIELDS);
      builder ??= new BatchBuilder(origin, width);
      builder.keepOriginal(text.subarray(start, end));
      addCells(builder, width, text, view, start, end);
      builder.endRow(line);
      line += 1 + breaks;
      breaks = 0;
      start = end + 1;
      if (isFirst || builder.full) yield builder.take();
    }
    pending = [text.subarray(start)];
    size = text.length - start;
    if (builder?.rows) yield builder.take();
  }

  for await (const chunk of chunks) {
    pending.push(chunk);
    size += chunk.length;
    if (chunk.includes(LF)) yield* takeRecords(Buffer.concat(pending), size - chunk.length);
    if (size > limit.bytes) throw faultError(origin, line, tooLong);
  }
  if (size > 0) throw faultError(origin, line, CUT_SHORT);
}

function isEscaped(text: Buffer, start: number, at: number): boolean {
  let first = at;
  while (first > start && text[first - 1] === BACKSLASH) first--;
  return (at - first) % 2 === 1;
}

function countFields(text: Buffer, end: number): number {
  let fields = 1;
  for (let index = 0; index < end; index++) {
    if (text[index] === BACKSLASH) index++;
    else if (text[index] === TAB) fields++;
  }
  return fields;
}

/** Removes the escapes in place. */
function addCells(
  builder: BatchBuilder,
  width: number,
  text: Buffer,
  view: DataView,
  from: number,
  end: number,
): void {
  let fields = 0;
  for (let index = from; index <= end; index++) {
    const start = index;
    const isNull =
      text[index] === BACKSLASH &&
      text[index + 1] === NULL_LETTER &&
      (index + 2 === end || text[index + 2] === TAB);
    if (isNull) index += 2;
    let next = start;
    for (; index < end && text[index] !== TAB; index++) {
      if (text[index] === BACKSLASH && ESCAPED[text[++index]!] === 0) builder.refuse(BAD_ESCAPE);
      text[next++] = text[index]!;
    }
    if (++fields > width) continue;
    if (isNull) builder.add(null);
    else builder.addBytes(view, start, next);
  }
  if (fields !== width) builder.refuse(wrongFieldCount(width, fields));
}
