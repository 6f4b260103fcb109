import type { CopyToStreamQuery } from 'pg-copy-streams';
import { CR } from '../../../lib/core/ascii.js';

/** The part of pg-copy-streams' parser that this relies on, and that its types leave out. */
interface Parser {
  readonly _state: number;
  readonly _buffer: { readonly size: number };
  readonly _unreadMessageContentLength: number;
  _parse: (this: Parser, chunk: Buffer) => boolean;
}

const AWAITS_LENGTH = 1;
const COPY_DATA = 0x64;
const HEADER_BYTES = 5;

/**
 * The protocol has one message for each row, and the library makes a buffer of each. This joins the whole messages
 * of a chunk into one before the library sees them. The header between two rows becomes five CRs, which no row
 * starts with. This saves about a fifth of an export's CPU time.
 */
export function mergeMessages(copy: CopyToStreamQuery): CopyToStreamQuery {
  const parser = copy as CopyToStreamQuery & Parser;
  const parse = parser._parse;
  parser._parse = (chunk) => {
    if (parser._state === AWAITS_LENGTH || parser._buffer.size > 0) return parse.call(parser, chunk);
    // Given one message at a time, the library passes it on without a copy.
    const pieces = merged(chunk, parser._unreadMessageContentLength).filter(({ length }) => length > 0);
    return pieces.map((piece) => parse.call(parser, piece)).every(Boolean);
  };
  return copy;
}

/** The end of a message begun earlier, the whole messages as one, and the rest. */
function merged(chunk: Buffer, first: number): Buffer[] {
  let from = first;
  while (from + HEADER_BYTES <= chunk.length && chunk[from] === COPY_DATA) {
    const end = from + 1 + chunk.readUInt32BE(from + 1);
    if (end > chunk.length || end === from + HEADER_BYTES) break;
    if (from > first) for (let at = from; at < from + HEADER_BYTES; at++) chunk[at] = CR;
    from = end;
  }
  if (from === first) return [chunk];
  chunk.writeUInt32BE(from - first - 1, first + 1);
  return [chunk.subarray(0, first), chunk.subarray(first, from), chunk.subarray(from)];
}
