import { addAbortSignal, Readable } from 'node:stream';
import type { Context } from '../../core/contracts/context.js';
import type { Rows, Source } from '../../core/contracts/source.js';
import type { Batch } from '../../core/batch.js';
import { messageOf, WindlassError } from '../../core/errors.js';
import type { Origin } from '../../core/fault.js';
import { peek } from '../../core/peek.js';
import type { Column, Model, Row } from '../../core/types.js';
import { RecordBatcher } from '../record-batcher.js';
import { RecordSample } from '../record-sample.js';
import { recordMaker } from '../to-records.js';

// A plug-in sees records, and never a batch.

/** Words whatever a plug-in throws as a failure of its end. */
export function pluginError(label: string, cause: unknown): WindlassError {
  return cause instanceof WindlassError
    ? cause
    : new WindlassError('IO', `${label}: ${withoutParameters(messageOf(cause))}`, { cause });
}

/** A location's parameters may be secrets under any name. */
export function withoutParameters(text: string): string {
  return text.replace(/\?[^\s#=]+=[^\s#]*/g, '');
}

export function cannot(label: string, action: 'read' | 'written'): WindlassError {
  return new WindlassError('USAGE', `${label} cannot be ${action}: its plug-in does not do that`);
}

/** The rows of a plug-in's records. The first of them give the columns. */
export async function rowsOf(
  given: AsyncIterable<unknown> | Iterable<unknown>,
  origin: Origin,
  { signal }: Context,
): Promise<Rows & Pick<Source, 'close'>> {
  const stream = addAbortSignal(
    signal,
    given instanceof Readable ? given : Readable.from(given, { highWaterMark: 1 }),
  ).on('error', () => {});

  async function* all(): AsyncGenerator {
    try {
      yield* stream;
    } catch (error) {
      throw pluginError(origin.name, error);
    }
  }

  const sample = new RecordSample();
  const records = await peek(all(), (record) => {
    sample.add(record);
    return !sample.full;
  });
  const { columns } = sample;

  async function* batches(): AsyncGenerator<Batch> {
    const batcher = new RecordBatcher(columns);
    for await (const record of records) {
      batcher.add(record);
      if (batcher.full) yield batcher.take().from(origin);
    }
    if (batcher.rows > 0) yield batcher.take().from(origin);
  }

  return { columns, batches: batches(), close: async () => void stream.destroy() };
}

export async function* recordsOf(
  columns: readonly Column[],
  batches: AsyncIterable<Batch>,
  onRows: (rows: number) => void,
): AsyncGenerator<Row> {
  const recordsIn = recordMaker(columns);
  for await (const batch of batches) {
    const record = recordsIn(batch);
    for (let row = 0; row < batch.rows; row++) yield record(row);
    onRows(batch.rows);
  }
}

export function modelOf(columns: readonly Column[]): Model {
  return { columns: columns.map(({ name, type }) => ({ name, type })) };
}
