import { CR, LF, QUOTE } from '../../core/ascii.js';
import { NULL } from '../../core/batch.js';
import { type Scan, scanRecords, type ScanRequest } from './scan-records.js';

const BLOCK_BYTES = 64 * 1024;

/** Whether text has no byte that means something in CSV. */
function isBare(text: Buffer, delimiter: number): boolean {
  return ![QUOTE, delimiter, LF, CR].some((byte) => text.includes(byte));
}

/**
 * Scans the first record of the text at the start of `bytes`, and leaves its cells where they are. The kernel gets only
 * the first block of each bare stretch, so that a huge cell is not copied.
 */
export function scanLongRecord(bytes: Buffer, request: ScanRequest): Scan {
  const pieces: Buffer[] = [];
  /** Where each block was left out, as an offset in the pieces. */
  const gaps: number[] = [];
  let size = 0;
  for (let start = 0, followsBare = false; start < request.size; start += BLOCK_BYTES) {
    const block = bytes.subarray(start, Math.min(start + BLOCK_BYTES, request.size));
    const isBlockBare = block.length === BLOCK_BYTES && isBare(block, request.delimiter);
    if (isBlockBare && followsBare) gaps.push(size);
    else {
      pieces.push(block);
      size += block.length;
    }
    followsBare = isBlockBare;
  }
  const scan = scanRecords({ ...request, pieces, size, maxRows: 1 });
  if (gaps.length === 0) return scan;
  // The copy of a cell with doubled quotes would lack the blocks.
  if (scan.cells.some((offset, at) => offset > size && scan.cells[at & ~1] !== NULL))
    return scanRecords({ ...request, maxRows: 1 });

  const restored = (offset: number): number =>
    offset + BLOCK_BYTES * (gaps.findLastIndex((gap) => gap <= offset) + 1);
  return {
    ...scan,
    bytes: bytes.subarray(0, request.size + BLOCK_BYTES),
    used: request.size,
    cells: scan.cells.map(restored),
    spans: scan.spans.map(restored),
    rest: restored(scan.rest),
  };
}
