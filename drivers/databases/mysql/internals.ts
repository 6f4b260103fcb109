import type { Socket } from 'node:net';
import type { Connection, Query } from 'mysql2';
import type { BatchBuilder } from '../../../lib/core/batch-builder.js';
import { viewOf } from '../../../lib/core/words.js';

// Everything that relies on mysql2's internals.

/** The parts of mysql2's packets and commands that its types leave out. */
interface Packet {
  readonly buffer: Buffer;
  readonly offset: number;
  readonly end: number;
  isEOF(): boolean;
  eofWarningCount(): number;
}

type State = (this: Query, packet: Packet, connection: unknown) => State | null;

interface Command {
  row: State;
  execute: (packet: Packet | undefined, connection: unknown) => unknown;
}

const NULL_CELL = 0xfb;
const LONG_LENGTH_BYTES: Record<number, number> = { 0xfc: 2, 0xfd: 3, 0xfe: 8 };

/**
 * Adds a query's rows to a builder straight from their packets, which already hold each value as text. The library's
 * row parser makes an object for every cell, which doubles the CPU time of a copy.
 */
export function takeRows(
  query: Query,
  builder: BatchBuilder,
  onRow: () => void,
  onEnd: (warnings: number) => void,
): void {
  const states = query as Query & Command;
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

/** Shows each packet of a query's answer as Latin-1 text, for the parts that the library skips. */
export function watchPackets(query: Query, onPacket: (text: string) => void): void {
  const command = query as Query & Command;
  const { execute } = command;
  command.execute = (packet, connection) => {
    if (packet) onPacket(packet.buffer.toString('latin1', packet.offset, packet.end));
    return execute.call(query, packet, connection);
  };
}

export function socketOf(connection: object): Socket {
  return (connection as Connection & { stream: Socket }).stream;
}
