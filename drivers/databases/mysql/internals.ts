import type { Socket } from 'node:net';
import type { Connection, Query } from 'mysql2';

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

/**
 * Shows a query's rows as the bytes of their packets. The library's row parser makes an object for every cell, which
 * doubles the CPU time of a copy.
 */
export function takeRows(
  query: Query,
  onRow: (buffer: Buffer, start: number, end: number) => void,
  onEnd: (warnings: number) => void,
): void {
  const states = query as Query & Command;
  const original = states.row;
  states.row = function row(packet, connection) {
    if (packet.isEOF()) {
      onEnd(packet.eofWarningCount());
      return original.call(this, packet, connection);
    }
    onRow(packet.buffer, packet.offset, packet.end);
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
