import { isAssignable } from '../../core/assignable.js';
import type { Batch } from '../../core/batch.js';
import { NoColumnsInSample } from '../../core/contracts/format.js';
import type { Source, SourceColumn } from '../../core/contracts/source.js';
import { quoted, WindlassError } from '../../core/errors.js';
import { columnIndexes, namesOf } from '../../core/names.js';
import { advice } from '../../core/options/advice.js';
import type { Column } from '../../core/types.js';
import { emptySource } from '../empty-source.js';
import { withColumns } from '../source-columns.js';
import type { FileReader } from './file-reader.js';
import { type Partitioning, withPartitions } from './partitions.js';

/** The origin and columns that a source got from its first file. */
export interface FileDescription extends Pick<Source, 'origin' | 'columns'> {
  readonly inferred: readonly SourceColumn[] | undefined;
}

type Described = Pick<Source, 'origin' | 'columns'>;

/** Reads files one after another, with every file's columns arranged like the first file's. */
export class FileSequence {
  /** The inferred columns, for a format that has no header. */
  inferred: readonly SourceColumn[] | undefined;
  private reader: FileReader;

  constructor(
    private readonly newReader: () => FileReader,
    private readonly chosen: readonly string[] | undefined,
    private readonly partitioning: Partitioning | undefined,
  ) {
    this.reader = newReader();
  }

  /** The size of the file that was opened last, if it can be read again. */
  get size(): number | undefined {
    return this.reader.size;
  }

  get bytesRead(): number {
    return this.reader.bytesRead;
  }

  /** Opens the source. Returns undefined if no file has columns. */
  async open(scanWholeSource: boolean): Promise<Source | undefined> {
    let lacksColumns = false;
    let first = await this.nextFile().catch((error: unknown) => {
      lacksColumns = error instanceof NoColumnsInSample && this.size !== undefined;
      if (!lacksColumns) throw error;
      return undefined;
    });
    if (lacksColumns || (first?.sampled && first.rereadable && scanWholeSource)) {
      await this.close();
      this.inferred = await inferColumns(this.newReader());
      this.reader = this.newReader();
      first = await this.nextFile();
    }
    return first && { ...first, batches: this.batches(first, first) };
  }

  /** Opens some of a source's files for a task, with the columns that the coordinator found. */
  async openAs({ origin, columns, inferred }: FileDescription): Promise<Source> {
    this.inferred = inferred;
    const first = await this.nextFile();
    const described = {
      ...(first ?? emptySource(origin)),
      origin,
      columns: columns.map((column): SourceColumn => ({ ...column, notations: new WeakMap() })),
    };
    return { ...described, batches: this.batches(described, first) };
  }

  close(): Promise<void> {
    return this.reader.close();
  }

  /** Opens the next file that has columns. A file without columns has no rows, and is skipped. */
  private async nextFile(): Promise<Source | undefined> {
    for (let rows; (rows = await this.reader.next({ columns: this.inferred }));) {
      if (rows.columns.length === 0) continue;
      if (rows.sampled) this.inferred = rows.columns;
      const file = { ...rows, rereadable: this.size !== undefined, close: () => this.close() };
      if (this.partitioning) return withPartitions(file, rows.path, this.partitioning, this.chosen);
      return this.chosen ? withColumns(file, this.chosen) : file;
    }
    return undefined;
  }

  private async *batches(described: Source, first: Source | undefined): AsyncGenerator<Batch> {
    for (let file = first; file; file = await this.nextFile()) {
      if (file === described) {
        yield* file.batches;
        continue;
      }
      const indexes = sameColumns(described, file);
      shareNotations(described, file, indexes);
      for await (const batch of file.batches) yield batch.project(indexes);
    }
  }
}

/** Registers a later file's notations with the first file's columns, which are the ones that the engine sees. */
function shareNotations(first: Source, { columns, origin }: Source, indexes: readonly number[]): void {
  first.columns.forEach(({ notations }, at) => {
    const notation = columns[indexes[at]!]!.notations?.get(origin);
    if (notation) notations?.set(origin, notation);
  });
}

/** Scans every row of every file, and returns columns that fit them all. */
async function inferColumns(reader: FileReader): Promise<readonly SourceColumn[] | undefined> {
  let columns: readonly SourceColumn[] | undefined;
  try {
    for (let rows; (rows = await reader.next({ columns, inferOnly: true }));)
      if (rows.columns.length > 0) columns = rows.columns;
    return columns;
  } finally {
    await reader.close();
  }
}

/** For each column of a set's first file, its index in a later one. */
function sameColumns(first: Described, later: Described): number[] {
  const mismatch = (has: string, other: string): WindlassError =>
    new WindlassError('COLUMN_MISMATCH', `${later.origin.name} ${has}, but ${first.origin.name} ${other}`, {
      source: later.origin.name,
    });
  const found = columnIndexes(namesOf(first.columns), namesOf(later.columns));
  const taken = new Set<number>();
  const indexes = first.columns.map((column, at) => {
    const index = found[at]!;
    const own = later.columns[index];
    if (!own || taken.has(index)) throw mismatch(`has no column ${quoted(column.name)}`, 'has');
    if (column.cells === 'canonical' ? !isAssignable(column, own) : column.type !== own.type)
      throw mismatch(`has ${quoted(own.name)} as ${typeOf(own)}`, `as ${typeOf(column)}`);
    taken.add(index);
    return index;
  });
  const extra = later.columns.find((_column, index) => !taken.has(index));
  if (extra)
    throw mismatch(
      `has a column ${quoted(extra.name)}`,
      `has not; to pick those to read, ${advice('in', 'columns', ['NAME', 'NAME'])}`,
    );
  return indexes;
}

function typeOf({ type, length, precision, scale }: Column): string {
  const sizes = [length, precision, scale].filter((size) => size !== undefined);
  return sizes.length > 0 ? `${type}(${sizes.join(',')})` : type;
}
