import type { Query } from 'mysql2';
import type { BatchBuilder } from '../../../lib/core/batch-builder.js';
import { viewOf } from '../../../lib/core/words.js';

/** The part of mysql2's protocol layer that `takeRows` relies on, and that its types leave out. */
interface Packet {
  readonly buffer: Buffer;
  readonly offset: number;
  readonly end: number;
  isEOF(): boolean;
  eofWarningCount(): number;
}

type State = (this: Query, packet: Packet, connection: unknown) => State | null;

const NULL_CELL = 0xfb;
const LONG_LENGTH_BYTES: Record<number, number> = { 0xfc: 2, 0xfd: 3, 0xfe: 8 };

/**
 * Adds a query's rows to a builder straight from their packets, which already hold each value as text. The
 * library's own row parser would make an object for every cell.
 */
export function takeRows(
  query: Query,
  builder: BatchBuilder,
  onRow: () => void,
  onEnd: (warnings: number) => void,
): void {
  const states = query as Query & { row: State };
  const original = states.row;
  let buffer: Buffer | undefined;
  let view: DataView;

  states.row = function row(packet, connection) {
    if (packet.isEOF()) {
      onEnd(packet.eofWarningCount());
      return original.call(this, packet, connection);
    }
    if (packet.buffer !== buffer) view = viewOf((buffer = packet.buffer));
    for (let at = packet.offset; at < packet.end;) {
      let length = buffer[at++]!;
      if (length === NULL_CELL) {
        builder.add(null);
        continue;
      }
      if (length > NULL_CELL) {
        const size = LONG_LENGTH_BYTES[length]!;
        length = buffer.readUIntLE(at, Math.min(size, 6));
        at += size;
      }
      builder.addBytes(view, at, (at += length));
    }
    onRow();
    return row;
  };
}
