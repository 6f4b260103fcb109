import { type Batch, NULL } from '../../core/batch.js';
import { located, type Origin } from '../../core/fault.js';
import { isNumber, type TypeName } from '../../core/types.js';
import { RowSorter } from '../../core/sort/row-sorter.js';
import { Checksums } from './checksums.js';

type Kind = 'missing' | 'extra' | 'changed' | 'repeated';

/** How many rows of a side have a key, and where the first is. */
interface Occurrence {
  readonly rows: number;
  readonly name?: string;
  readonly unit?: Origin['unit'];
  readonly line?: number;
}

export interface DifferingRow {
  readonly kind: Kind;
  readonly key: readonly (string | null)[];
  readonly source: Occurrence;
  readonly target: Occurrence;
  readonly changes?: readonly { column: string; source: string | null; target: string | null }[];
}

/** How many keys differ in each way, and the first of them. */
export type RowDifferences = Record<Kind, number> & { readonly examples: DifferingRow[] };

interface Row {
  readonly batch: Batch;
  readonly row: number;
}

/** The rows of one side that have the current key. Sums are kept only once there are several. */
interface Run {
  readonly first: Row;
  sums?: Checksums;
}

/** Sorts the rows of both sides together, so that rows with the same key are adjacent. */
export class DifferingRows {
  /** The columns in which two rows of one key differ. */
  readonly changedColumns = new Set<number>();
  /** The compared columns, then a second copy of each numeric key column, which is sorted as a number. */
  private readonly stored: readonly number[];
  private readonly sorter: RowSorter;
  private readonly targetOrigins = new Set<Origin>();

  constructor(
    private readonly names: readonly string[],
    types: readonly TypeName[],
    private readonly key: readonly number[],
  ) {
    const numbers = key.filter((index) => isNumber(types[index]!));
    this.stored = [...names.keys(), ...numbers];
    // Sort by text after number, because a cell may not be a valid number and equality is decided by text.
    const order = key.flatMap((index) =>
      numbers.includes(index) ? [names.length + numbers.indexOf(index), index] : [index],
    );
    this.sorter = new RowSorter(
      this.stored.map((_index, at) => ({ name: '', type: at < names.length ? 'TEXT' : 'DECIMAL' })),
      order.map((index) => ({ index, descending: false })),
    );
  }

  async add(given: Batch, isTarget: boolean): Promise<void> {
    const batch = given.project(this.stored);
    for (let column = this.names.length; column < batch.width; column++) batch.eachCell(column, emptyAsNull);
    if (isTarget) this.targetOrigins.add(batch.origin);
    await this.sorter.add(batch);
  }

  async find(most: number, signal: AbortSignal): Promise<RowDifferences> {
    const found: RowDifferences = { missing: 0, extra: 0, changed: 0, repeated: 0, examples: [] };
    let runs: (Run | undefined)[] = [];
    const finishKey = (): void => {
      const kind = this.kindOf(runs[0], runs[1]);
      if (kind) found[kind]++;
      if (kind && found.examples.length < most) found.examples.push(this.describe(kind, runs[0], runs[1]));
      runs = [];
    };
    for await (const { batches } of this.sorter.groups(signal)) {
      for await (const batch of batches) {
        signal.throwIfAborted();
        for (let row = 0; row < batch.rows; row++) {
          const next = { batch, row };
          const last = (runs[0] ?? runs[1])?.first;
          if (last && !this.key.every((column) => isSame(last, next, column))) finishKey();
          const side = Number(this.targetOrigins.has(located(batch.origin, batch.lines[row]!).origin));
          const run = runs[side];
          if (run) sumsOf(run).add(batch, row, row + 1);
          else runs[side] = { first: next };
        }
      }
    }
    finishKey();
    return found;
  }

  close(): Promise<void> {
    return this.sorter.close();
  }

  private kindOf(source: Run | undefined, target: Run | undefined): Kind | undefined {
    if (source?.sums ?? target?.sums)
      return source && target && sumsOf(source).hasSameRows(sumsOf(target)) ? undefined : 'repeated';
    if (!source || !target) return source ? 'missing' : target && 'extra';
    let kind: Kind | undefined;
    for (let column = 0; column < this.names.length; column++) {
      if (isSame(source.first, target.first, column)) continue;
      this.changedColumns.add(column);
      kind = 'changed';
    }
    return kind;
  }

  private describe(kind: Kind, source: Run | undefined, target: Run | undefined): DifferingRow {
    const key = this.key.map((column) => textOf((source ?? target)!.first, column));
    const described = { kind, key, source: occurrenceOf(source), target: occurrenceOf(target) };
    if (kind !== 'changed') return described;
    const [from, to] = [source!.first, target!.first];
    const changes = this.names.flatMap((column, at) =>
      isSame(from, to, at) ? [] : [{ column, source: textOf(from, at), target: textOf(to, at) }],
    );
    return { ...described, changes };
  }
}

function emptyAsNull({ cells }: Batch, at: number): void {
  if (cells[at] === cells[at + 1]) cells[at] = NULL;
}

function sumsOf(run: Run): Checksums {
  if (!run.sums) {
    const { batch, row } = run.first;
    (run.sums = new Checksums(batch.width)).add(batch, row, row + 1);
  }
  return run.sums;
}

function occurrenceOf(run: Run | undefined): Occurrence {
  if (!run) return { rows: 0 };
  const { batch, row } = run.first;
  const { origin, line } = located(batch.origin, batch.lines[row]!);
  return { rows: run.sums?.rows ?? 1, name: origin.name, unit: origin.unit, line };
}

function textOf({ batch, row }: Row, column: number): string | null {
  return batch.text(2 * (row * batch.width + column));
}

function isSame({ batch, row }: Row, { batch: other, row: otherRow }: Row, column: number): boolean {
  const cell = 2 * (row * batch.width + column);
  const otherCell = 2 * (otherRow * other.width + column);
  const start = batch.cells[cell]!;
  const otherStart = other.cells[otherCell]!;
  if (start === NULL || otherStart === NULL) return start === otherStart;
  const length = batch.cells[cell + 1]! - start;
  if (length !== other.cells[otherCell + 1]! - otherStart) return false;
  for (let at = 0; at < length; at++)
    if (batch.bytes[start + at] !== other.bytes[otherStart + at]) return false;
  return true;
}
