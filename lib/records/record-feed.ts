import { addAbortSignal, Readable } from 'node:stream';
import type { Context } from '../core/contracts/context.js';
import type { Source } from '../core/contracts/source.js';
import { declaredColumns } from '../endpoints/source-columns.js';
import type { Batch } from '../core/batch.js';
import { quoted } from '../core/errors.js';
import type { Model, TypeName } from '../core/types.js';
import { RecordBatcher, RECORDS } from './record-batcher.js';
import type { RecordSample } from './record-sample.js';

/** The records of a writer, as a source of batches. */
export class RecordFeed {
  readonly source: Source;
  private readonly batcher: RecordBatcher;
  private readonly batches: Readable;
  private onRoom: (() => void) | undefined;

  /**
   * `sample` gives the columns if there is no model, but its records are not added. An existing table's types win over
   * those of the model's `guessed` columns.
   */
  constructor(
    model: Model | undefined,
    guessed: ReadonlySet<string>,
    sample: RecordSample,
    context: Context,
  ) {
    const columns = model
      ? declaredColumns(model).map((column) =>
          guessed.has(column.name) ? { ...column, provisional: true } : column,
        )
      : sample.columns;
    const skip = (name: string): void =>
      context.warn(`column ${quoted(name)} was skipped, as the model has no such column`);
    this.batcher = new RecordBatcher(columns, model && skip);
    this.batches = new Readable({ objectMode: true, highWaterMark: 1, read: () => this.makeRoom() });
    addAbortSignal(context.signal, this.batches).on('error', () => {});
    this.source = {
      origin: RECORDS,
      name: model?.name,
      key: model?.key,
      columns,
      rereadable: false,
      batches: this.batches as AsyncIterable<Batch>,
      close: async () => void this.batches.destroy(),
    };
  }

  /** Returns the names of the columns that are text by a table's or a model's declaration, and not by their values. */
  storedAs(types: readonly (TypeName | undefined)[], isExistingTable: boolean): string[] {
    const { columns } = this.source;
    const isText = columns.map(({ type, cells, provisional }, index) =>
      cells === 'untyped' || provisional
        ? isExistingTable && types[index] === 'TEXT'
        : type === 'TEXT' && types[index] === 'TEXT',
    );
    this.batcher.storedAs(types, isText);
    return columns.filter((_column, index) => isText[index]).map(({ name }) => name);
  }

  /** Returns false if the caller should wait for room. */
  add(record: unknown): boolean {
    this.batcher.add(record);
    return !this.batcher.full || this.flush();
  }

  whenRoom(callback: () => void): void {
    this.onRoom = callback;
  }

  flush(): boolean {
    return this.batcher.rows === 0 || this.batches.push(this.batcher.take());
  }

  end(): void {
    this.flush();
    this.batches.push(null);
  }

  private makeRoom(): void {
    const callback = this.onRoom;
    this.onRoom = undefined;
    callback?.();
  }
}
