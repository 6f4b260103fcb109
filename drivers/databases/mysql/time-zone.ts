import { copyBytes } from '../../../lib/core/ascii.js';
import type { Batch } from '../../../lib/core/batch.js';
import { MAX_ISO_BYTES, readIso, writeIso } from '../../../lib/core/time/iso.js';
import { Moment } from '../../../lib/core/time/moment.js';

// A session has one fixed offset, in seconds east of UTC, so that every TIMESTAMP has one text form.

const LETTER_Z = 0x5a;

export type CellRewriter = (batch: Batch, at: number) => void;

export function offsetText(offset: number): string {
  const minutes = Math.abs(offset) / 60;
  const parts = [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, '0'));
  return (offset < 0 ? '-' : '+') + parts.join(':');
}

/** Appends the offset to the local time that the server sent. `RowPackets` leaves a byte for the Z. */
export function addOffset(offset: number): CellRewriter {
  if (offset === 0) return ({ bytes, cells }, at) => (bytes[cells[at + 1]!++] = LETTER_Z);
  const suffix = Buffer.from(offsetText(offset));
  return (batch, at) => {
    const start = batch.cells[at]!;
    const end = batch.cells[at + 1]!;
    const bytes = batch.reserve(end - start + suffix.length);
    batch.claim(
      at,
      copyBytes(suffix, 0, suffix.length, bytes, copyBytes(bytes, start, end, bytes, batch.used)),
    );
  };
}

/** Converts a canonical instant to the local time that the server expects. */
export function removeOffset(offset: number): CellRewriter {
  if (offset === 0) return ({ cells }, at) => cells[at + 1]!--;
  const moment = new Moment();
  return (batch, at) => {
    readIso(batch.bytes, batch.cells[at]!, batch.cells[at + 1]!, moment);
    moment.seconds += offset;
    moment.hasOffset = false;
    batch.claim(at, writeIso(batch.reserve(MAX_ISO_BYTES), batch.used, moment));
  };
}
