import { type Batch, NULL } from '../../core/batch.js';
import type { CellCheck, Spelling } from '../../core/checks/cell-check.js';
import type { RunKernel } from '../../core/checks/kernel-check.js';
import { localCheck } from '../../core/checks/local/local-check.js';
import type { Notation } from '../../core/checks/local/notation.js';
import type { SourceColumn } from '../../core/contracts/source.js';
import { quoted } from '../../core/errors.js';
import {
  type DecimalSize,
  fitsEveryTarget,
  type TextSize,
  TIME_SCALE,
  WIDE_COLUMNS,
  widenSize,
  widenText,
} from '../../core/guessed-size.js';
import { advice, spelled } from '../../core/options/advice.js';
import { type Column, isNumber } from '../../core/types.js';
import { strictCheck, typeMismatchOf } from './guessed-check.js';

/** In order of preference. A stated pattern or word goes before a number that it may look like. */
const CANDIDATES: readonly Omit<Column, 'name'>[] = [
  { type: 'BOOLEAN' },
  { type: 'DATE' },
  { type: 'DATETIME', scale: TIME_SCALE },
  { type: 'TIMESTAMPTZ', scale: TIME_SCALE },
  { type: 'LONG' },
  { type: 'DECIMAL' },
];

/** Phone numbers and network addresses are grouped in this way too. */
const CODE_GROUPS = /^\d{1,3}(?:(?: \d{3})+|(?:\.\d{3}){2,})$/;

/** One column of rows `from` up to `to` of a batch. */
export interface Cells {
  readonly batch: Batch;
  readonly index: number;
  readonly from: number;
  readonly to: number;
  readonly notation: Notation | undefined;
  /** Present if `batch` is a copy in the kernels' memory. `original` has its cells as they were. */
  readonly kernel?: { readonly run: RunKernel; readonly original: Int32Array };
}

interface Candidate {
  readonly column: Column;
  readonly check: CellCheck;
  /** The check's reason for a value that is not of this type. */
  readonly misfit: string;
  /** Describes a value that may be of this type, but cannot be read without an option. */
  ambiguity?: string;
}

/** Shorter items would too often be in order by chance. */
const MIN_ID_DIGITS = 3;

const MAX_VAIN_TRIES = 8;

/** Makes a guess for each column. They share their checks, which would otherwise take hundreds of megabytes for a wide file. */
export function columnGuesses(names: readonly string[], spelling: Spelling): ColumnGuess[] {
  const candidates = CANDIDATES.map((candidate) => {
    const column = { name: '', ...candidate };
    return { column, check: strictCheck(column, { spelling }), misfit: typeMismatchOf(column) };
  });
  return names.map((name) => new ColumnGuess(name, spelling, candidates, names.length > WIDE_COLUMNS));
}

/** Guesses a column's type: the first candidate that fits every cell seen so far. */
export class ColumnGuess {
  private candidates: Candidate[];
  private sawValue = false;
  private readonly size: DecimalSize = { seenWhole: 0, seenScale: 0 };
  private readonly textSize: TextSize | undefined;
  private shortest = Infinity;
  private codeLike: string | undefined;
  private readonly lists = new ListDetector();

  constructor(
    private readonly name: string,
    private readonly spelling: Spelling,
    candidates: readonly Candidate[],
    measuresText = false,
  ) {
    this.textSize = measuresText ? { seenLength: 0, seenAscii: true } : undefined;
    this.candidates = candidates.map(({ column, check, misfit }) => ({ column, check, misfit }));
  }

  /** Returns the guessed column. An ambiguous column is TEXT, which changes no value. */
  conclude(warn: (message: string) => void): SourceColumn {
    const { name, size, textSize } = this;
    const candidates = this.sawValue && fitsEveryTarget(size) ? this.candidates : [];
    const best = candidates.find((candidate) => this.ambiguityOf(candidate) === undefined);
    if (best)
      return {
        ...best.column,
        name,
        cells: 'guessed',
        seenScale: size.seenScale,
        ...(best.column.type === 'DECIMAL' && textSize),
      };
    if (candidates[0]) warn(`column ${quoted(name)} was left as text: ${this.ambiguityOf(candidates[0])}`);
    return { name, type: 'TEXT', cells: 'canonical', ...textSize };
  }

  /** The cells so far have values, and all could be of one type other than TEXT. */
  get isTyped(): boolean {
    return this.sawValue && this.candidates.length > 0;
  }

  see(cells: Cells): void {
    if (this.candidates.length > 0) this.sawValue ||= hasValue(cells);
    const { used } = cells.batch;
    this.candidates = this.candidates.filter((candidate) => {
      const fits = this.fits(candidate, cells);
      undoKernel(cells, used);
      return fits;
    });
    if (this.textSize) measureText(this.textSize, cells);
  }

  /** Whether these cells would leave the column a type other than TEXT. */
  accepts(cells: Cells): boolean {
    const trial = new ColumnGuess(this.name, this.spelling, this.candidates);
    trial.see(cells);
    return trial.candidates.length > 0;
  }

  /** Describes why the candidate is ambiguous, if it is. Values that all have the same number of digit groups may be codes. */
  private ambiguityOf({ column, ambiguity }: Candidate): string | undefined {
    const { codeLike, size, shortest } = this;
    const isUniform = size.seenScale === 0 && Math.ceil(shortest / 3) === Math.ceil(size.seenWhole / 3);
    if (ambiguity !== undefined || !isNumber(column.type)) return ambiguity;
    if (codeLike === undefined || !isUniform) return this.lists.ambiguity;
    return `${quoted(codeLike)} may be a number or a code; to read it as a number, ${advice('in', 'thousands', 'MARK')}`;
  }

  private fits(candidate: Candidate, { batch, index, from, to, notation, kernel }: Cells): boolean {
    const { column, misfit } = candidate;
    const { type } = column;
    const check = localCheck(candidate.check, notation, { type, isGuessed: true, spelling: this.spelling });
    const measures = type === 'DECIMAL';
    const { cells, faults } = batch;
    // The kernel skips cells that fit. It is not used for decimals, whose digits are counted here, nor once it has
    // often skipped none.
    let tries = kernel && !measures ? MAX_VAIN_TRIES : 0;
    for (let row = from; row < to; row++) {
      if (tries > 0 && check.kernel) {
        const left = kernel!.run(check.kernel, index, row);
        if (left >= to) break;
        if (left === row) tries--;
        row = left;
      }
      const at = 2 * (row * batch.width + index);
      const start = cells[at]!;
      const end = cells[at + 1]!;
      if (start === NULL || (faults.size > 0 && faults.has(row))) continue;
      if (check.isCanonical(batch.bytes, start, end)) {
        if (measures) this.measure(batch, at);
        continue;
      }
      const { used } = batch;
      const reason = check.repair(batch, at);
      if (reason === misfit) return false;
      if (reason !== undefined) candidate.ambiguity ??= `${quoted(batch.text(at)!)} ${reason}`;
      else if (measures && cells[at] !== NULL) this.measure(batch, at);
      // The trial must leave the cell as it was for the next candidate.
      cells[at] = start;
      cells[at + 1] = end;
      batch.used = used;
      if (!measures || notation?.numbers.hasStatedGroups) continue;
      const text = batch.text(at)!.trim();
      this.codeLike ??= CODE_GROUPS.exec(text)?.[0];
      // Semicolons as delimiters suggest decimal commas, so do not look for lists in such a file.
      if (notation && !notation.numbers.hasStatedMarks && notation.file.delimiter !== ';')
        this.lists.see(text);
    }
    return true;
  }

  private measure({ bytes, cells }: Batch, at: number): void {
    widenSize(this.size, bytes, cells[at]!, cells[at + 1]!);
    this.shortest = Math.min(this.shortest, cells[at + 1]! - cells[at]!);
  }
}

function hasValue({ batch: { cells, width, faults }, index, from, to }: Cells): boolean {
  for (let row = from, at = 2 * (from * width + index); row < to; row++, at += 2 * width)
    if (cells[at] !== NULL && cells[at + 1]! > cells[at]! && !faults.has(row)) return true;
  return false;
}

/** Gives back the cells that the kernel rewrote, which it may have done as far as the batch's last row. */
function undoKernel({ batch, index, from, kernel }: Cells, used: number): void {
  if (!kernel) return;
  const { cells, rows, width } = batch;
  for (let at = 2 * (from * width + index); at < 2 * rows * width; at += 2 * width) {
    cells[at] = kernel.original[at]!;
    cells[at + 1] = kernel.original[at + 1]!;
  }
  batch.used = used;
}

function measureText(size: TextSize, { batch: { bytes, cells, width }, index, from, to }: Cells): void {
  for (let at = 2 * (from * width + index); at < 2 * to * width; at += 2 * width)
    if (cells[at] !== NULL) widenText(size, bytes, cells[at]!, cells[at + 1]!);
}

/**
 * Distinguishes lists of ids, such as `101,102` and `2,7`, from numbers with commas. The items of a list have equal
 * length and ascend, which is unlikely for every number in a column.
 */
class ListDetector {
  private lists = 0;
  private example: string | undefined;
  private isRuledOut = false;

  get ambiguity(): string | undefined {
    if (this.isRuledOut || this.lists < 2 || this.example === undefined) return undefined;
    return `${quoted(this.example)} could be a list or a number; if it is a number, ${advice('in', 'decimal', ',')} or ${spelled('in', 'thousands', ',')}`;
  }

  see(text: string): void {
    if (this.isRuledOut || !text.includes(',')) return;
    const items = text.split(',');
    const { length } = items[0]!;
    this.isRuledOut = !items.every(
      (item, at) => /^[1-9]\d*$/.test(item) && item.length === length && (at === 0 || item >= items[at - 1]!),
    );
    this.lists++;
    if (length >= MIN_ID_DIGITS) this.example ??= text;
  }
}
