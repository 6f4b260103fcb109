import type { Context } from '../../../core/contracts/context.js';
import type { NewFile } from '../../../core/contracts/file-store.js';
import { isWorkName } from '../../../core/contracts/temporary-names.js';
import type { Batch } from '../../../core/batch.js';
import { quoted, WindlassError } from '../../../core/errors.js';
import type { TargetColumn } from '../../../core/target-column.js';
import { orderOf } from '../../../core/sort/order.js';
import { RowSorter } from '../../../core/sort/row-sorter.js';
import type { Output } from './output.js';
import type { OutputPattern } from './output-pattern.js';

const MAX_FILES = 100_000;
const MAX_NAME_BYTES = 255;

export interface Division {
  readonly pattern: OutputPattern | undefined;
  readonly order: readonly string[] | undefined;
}

/** Makes the bytes of one file. */
type BytesOf = (batches: AsyncIterable<Batch>) => AsyncIterable<Buffer>;

type FilesOf = (batches: AsyncIterable<Batch>, bytesOf: BytesOf) => AsyncIterable<NewFile>;

interface Divider {
  readonly wantsTypes: boolean;
  /** The file's name, if all rows go to one file without sorting. */
  readonly onlyName: string | undefined;
  readonly divide: (
    columns: readonly TargetColumn[],
    refusalOf: Output['refusalOf'],
    context: Context,
  ) => FilesOf;
}

/** Assigns rows to the files of a set. It sorts them by file, so that only one file is open at a time. */
export function divider({ pattern, order }: Division): Divider {
  if (pattern?.hasTask && order)
    throw new WindlassError('USAGE', `the pattern ${pattern.text} has a *, so it takes no order`);
  const constant = pattern ? pattern.constant : '';

  return {
    wantsTypes: order !== undefined || (pattern?.wantsTypes ?? false),
    onlyName: order ? undefined : constant,
    divide(columns, refusalOf, context) {
      if (columns.length === 0 || (constant !== undefined && !order)) {
        return async function* (batches, bytesOf) {
          if (constant !== undefined) yield { name: constant, chunks: bytesOf(batches) };
          else for await (const batch of batches) if (batch.rows > 0) throw noColumns(pattern!);
        };
      }
      const sorter = new RowSorter(columns, orderOf(order ?? [], columns));
      const names = new FileNames(refusalOf);
      const nameOf = constant === undefined ? pattern!.namer(columns) : undefined;

      return async function* (batches, bytesOf) {
        try {
          for await (const batch of batches) {
            const groups = nameOf && names.numbersOf(batch, nameOf);
            await sorter.add(await context.removeRejects(batch), groups);
          }
          for await (const { group, batches: rows } of sorter.groups(context.signal, constant !== undefined))
            yield { name: constant ?? names.all[group]!, chunks: bytesOf(rows) };
        } finally {
          await sorter.close();
        }
      };
    },
  };
}

function noColumns({ text }: OutputPattern): WindlassError {
  return new WindlassError('COLUMN_MISMATCH', `the rows have no columns, so ${text} cannot name their files`);
}

/** The names of a set's files, numbered as they appear. */
class FileNames {
  readonly all: string[] = [];
  private readonly numbers = new Map<string, number>();

  constructor(private readonly refusalOf: Output['refusalOf']) {}

  /** Returns the number of each row's file. A row whose file name is invalid is marked as bad instead. */
  numbersOf(batch: Batch, nameOf: (batch: Batch, row: number) => string): number[] {
    const numbers: number[] = [];
    for (let row = 0; row < batch.rows; row++) {
      const name = nameOf(batch, row);
      const number = this.numbers.get(name) ?? this.add(name);
      if (typeof number === 'number') numbers.push(number);
      else batch.refuse(row, { code: 'BAD_VALUE', reason: `its file, ${quoted(name)}, ${number}` });
    }
    return numbers;
  }

  /** Returns the number of the new file, or why the name is invalid. */
  private add(name: string): number | string {
    const levels = name.split('/');
    if (levels.includes('')) return 'would have an empty name';
    if (levels.some((level) => Buffer.byteLength(level) > MAX_NAME_BYTES))
      return `would have a name of more than ${MAX_NAME_BYTES} bytes`;
    const refusal = levels.some(isWorkName)
      ? 'would have a name that is reserved for temporary files'
      : this.refusalOf(name);
    if (refusal) return refusal;
    if (this.all.length === MAX_FILES)
      throw new WindlassError('USAGE', `the set would have more than ${MAX_FILES} files`);
    this.numbers.set(name, this.all.length);
    return this.all.push(name) - 1;
  }
}
