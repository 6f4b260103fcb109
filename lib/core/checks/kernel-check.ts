import { Batch } from '../batch.js';
import type { Fault } from '../fault.js';
import type { CheckKind } from '../kernel-codes.js';
import { areas, asInt32s, kernelFunction, kernelResult } from '../kernel.js';
import { MAX_PATTERN_BYTES } from '../time/compile-pattern.js';

/**
 * Tells the kernel which cells of a column it may settle by itself. It gives each the text that the column's
 * `CellCheck` would, and leaves to that check any cell that is unusual, refused, changed in value or worth a warning.
 */
export interface KernelCheck {
  readonly kind: CheckKind;
  /** An integer's least value, a decimal's most whole digits, or a text's most characters. */
  readonly least?: bigint;
  /** An integer's greatest value, or the most bytes of a decimal, a text or binary data. */
  readonly most?: bigint;
  /** The digits after the point of a decimal or of the seconds. */
  readonly scale?: number;
  /** The type was guessed, so only the spellings of `strictCheck` count. */
  readonly isStrict?: boolean;
  readonly isEmptyNull?: boolean;
  /** The local marks of a number, in ASCII. Unless it `takesUngrouped`, only a number with groups may have a fraction. */
  readonly marks?: { readonly decimal: string; readonly group?: string; readonly takesUngrouped: boolean };
  /** A compiled date pattern, which is then the only spelling. */
  readonly pattern?: Uint8Array;
}

/** Copying a batch with a huge cell would cost more memory than the kernel saves time. */
const MAX_BATCH_BYTES = 8 << 20;

const setCheck = kernelFunction('setCheck');
const checkColumn = kernelFunction('checkColumn');

/** The original may be of a subclass that has its own way to refuse a row. */
class KernelCopy extends Batch {
  original!: Batch;

  override refuse(row: number, fault: Fault): void {
    this.original.refuse(row, fault);
  }
}

/** Settles the cells of a column from a row on, and returns the first row that it leaves. */
export type RunKernel = (check: KernelCheck, column: number, row: number) => number;

/** A limit of a column, which may be Infinity, for the kernel. */
export function limitOf(limit: number): bigint {
  return BigInt(Math.min(limit, 2 ** 31 - 1));
}

/** For a check that has its own rule for empty cells, and otherwise agrees with this one. */
export function leavingEmptyCells(kernel: KernelCheck | undefined): KernelCheck | undefined {
  return kernel && { ...kernel, isEmptyNull: false };
}

/**
 * Calls `work` with a copy of the batch in the kernels' memory, on which the kernel and checks in TypeScript take
 * turns, and then copies the changes back. `work` must call no other kernel.
 */
export function withKernel(batch: Batch, work: (copy: Batch, run: RunKernel) => void): void {
  const { origin, rows, width, used, lines, spans, faults } = batch;
  if (used > MAX_BATCH_BYTES) {
    work(batch, (_check, _column, row) => row);
    return;
  }
  const room = 4 * used + 32 * rows * width + 1024;
  const [bytes, offsets, pattern] = areas(room, 8 * rows * width, MAX_PATTERN_BYTES);
  batch.bytes.copy(bytes, 0, 0, used);
  const cells = asInt32s(offsets);
  cells.set(batch.cells.subarray(0, cells.length));
  const copy = new KernelCopy({ origin, width, rows, bytes, used, cells, lines, spans, faults });
  copy.original = batch;
  const text = bytes.byteOffset;

  let current: KernelCheck | undefined;
  work(copy, (check, column, row) => {
    // Rewritten cells have outgrown the area.
    if (copy.bytes !== bytes) return row;
    if (check !== current) load((current = check), pattern);
    const cell = offsets.byteOffset + 8 * (row * width + column);
    const done = checkColumn(text, cell, 8 * width, rows - row, text + copy.used, text + room);
    if (done > 0) copy.used = kernelResult(0) - text;
    return row + done;
  });

  batch.cells.set(cells);
  batch.used += copy.bytes.copy(batch.reserve(copy.used - used), used, used, copy.used);
}

function load(check: KernelCheck, patternArea: Buffer): void {
  const { marks, pattern } = check;
  if (pattern) patternArea.set(pattern);
  setCheck(
    check.kind,
    check.least ?? 0n,
    check.most ?? 0n,
    check.scale ?? -1,
    Number(check.isStrict ?? false),
    Number(check.isEmptyNull ?? false),
    marks?.decimal.charCodeAt(0) ?? 0,
    marks?.group?.charCodeAt(0) ?? 0,
    Number(marks?.takesUngrouped ?? false),
    pattern ? patternArea.byteOffset : 0,
  );
}
