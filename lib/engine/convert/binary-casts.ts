import { isUtf8 } from 'node:buffer';
import { binaryValue } from '../../core/binary.js';
import type { CellCheck } from '../../core/checks/cell-check.js';
import { binaryCheck, uuidCheck } from '../../core/checks/text.js';

export const UUID_BYTES = 16;

const isBinary = binaryCheck({ name: '', type: 'BINARY' }).isCanonical;

/** A column of records may have strings among its buffers, and those stay as they are. */
export const binaryAsText: CellCheck = {
  isCanonical: (bytes, start, end) => !isBinary(bytes, start, end),
  repair(batch, at) {
    const value = binaryValue(batch.bytes, batch.cells[at]!, batch.cells[at + 1]!);
    if (!isUtf8(value)) return 'is not valid UTF-8, so only a binary column can hold it';
    batch.claim(at, batch.used + value.copy(batch.reserve(value.length), batch.used));
    return undefined;
  },
};

/** Bytes of any other length may spell a UUID as text. */
export const binaryAsUuid: CellCheck = {
  isCanonical: binaryAsText.isCanonical,
  repair(batch, at) {
    const { cells } = batch;
    if (cells[at + 1]! - cells[at]! !== 2 + 2 * UUID_BYTES)
      return binaryAsText.repair(batch, at) && `is not the ${UUID_BYTES} bytes of a UUID`;
    cells[at]! += 2;
    return undefined;
  },
};

/** A value that is not a UUID is left for the column's own check. */
export const uuidAsBinary: CellCheck = {
  isCanonical: isBinary,
  repair(batch, at) {
    const text = batch.text(at)!;
    if (text.includes('-') && uuidCheck.repair(batch, at) === undefined)
      batch.rewrite(at, `\\x${batch.text(at)!.replaceAll('-', '')}`);
    return undefined;
  },
};
