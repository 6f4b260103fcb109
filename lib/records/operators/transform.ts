import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { asStream } from 'stream-chain/asStream.js';
import { flushable } from 'stream-chain/defs.js';
import { gen } from 'stream-chain/gen.js';
import type { Batch } from '../../core/batch.js';
import type { Context } from '../../core/contracts/context.js';
import type { Source, SourceColumn } from '../../core/contracts/source.js';
import type { Column, Model, Row } from '../../core/types.js';
import { declaredColumns } from '../../endpoints/source-columns.js';
import type { ToTransform } from '../../engine/load-transform.js';
import type { TransformedSource, TransformRun } from '../../engine/spec.js';
import { LastRow } from '../last-row.js';
import { withPosition } from '../position.js';
import { RecordBatcher } from '../record-batcher.js';
import { Rejected } from '../rejected.js';
import { recordMaker } from '../to-records.js';
import { type OperatorHost, Outputs } from './outputs.js';
import { OperatorRun } from './run.js';
import type { Stage } from './stage.js';
import { endpointsOfStages, isStop, stagesOf } from './stages.js';
import { withUnchangedColumn } from './unchanged.js';

const UNKNOWN_PROPERTY = 'the model has no such column; extend adds one';

export const toTransform: ToTransform = (operators, scope, target) => {
  const stages = stagesOf(operators);
  return {
    ...endpointsOfStages(stages, scope, target),
    reshaped: stages.findLast(({ reshapes }) => reshapes),
    needsAllRecords: stages.find(({ spansRecords }) => spansRecords)?.name,
    branches: stages.find(({ outputs = [] }) => !outputs.every(isStop))?.name,
    apply: (source, run, context) =>
      apply(
        run.unchanged === undefined ? stages : withUnchangedColumn(run.unchanged, stages),
        source,
        run,
        context,
      ),
  };
};

/** Fuses the stages into one function from batches to batches, so that a record costs no stream event. */
async function apply(
  stages: readonly Stage[],
  source: Source,
  { convert, scope, isDry, addOutput }: TransformRun,
  context: Context,
): Promise<TransformedSource> {
  const host: OperatorHost = {
    scope,
    isDry,
    addOutput,
    signal: context.signal,
    warn: (message) => context.warn(message),
    fail: (error) => context.fail(error),
  };
  const outputs = new Outputs(host);
  const run = new OperatorRun(host, outputs);
  const { name, key } = source;
  // A source without columns has no rows either, and gives the operators nothing to look names up in.
  const given: Model | undefined =
    source.columns.length > 0 ? { name, key, columns: source.columns } : undefined;
  const { model, links } = await run.chain(stages, given);
  const columns = (model?.columns ?? []).map(outputColumn);
  const last = new LastRow(source.columns);
  const recordsOf = recordMaker(source.columns, last);
  const batcher = new RecordBatcher(columns, UNKNOWN_PROPERTY);
  batcher.follow(last);
  batcher.storedAs(columns.map(({ type }) => type));
  let read = 0;

  function records(unchecked: Batch): Generator<Row | Rejected> {
    const batch = convert(unchecked);
    read += batch.rows;
    return recordsIn(batch, recordsOf(batch));
  }

  const batched = flushable(
    (item: Row | Rejected) => {
      batcher.add(item);
      return batcher.full || (batcher.hasFaults && !context.rejectsRows) ? batcher.take() : undefined;
    },
    () => {
      outputs.end();
      return batcher.rows > 0 ? batcher.take() : undefined;
    },
  );

  async function* batches(): AsyncGenerator<Batch> {
    const chain: Duplex = asStream(gen(records, ...links, batched), { highWaterMark: 1 });
    pipeline(source.batches, chain, { signal: context.signal }).catch(() => {});
    yield* chain;
  }

  return {
    origin: source.origin,
    name,
    key: model?.key,
    columns,
    rereadable: source.rereadable,
    emptyByDesign: source.emptyByDesign,
    statements: [...(source.statements ?? []), ...outputs.statements],
    batches: batches(),
    checkUnchanged: source.checkUnchanged,
    rowsRead: () => read,
    progress: () => source.progress?.(read),
    async close() {
      if (isDry) await run.finish();
      await source.close();
    },
  };
}

/** It is outside `apply`, or each split would have generators of a new kind, and V8 would compile their users again. */
function* recordsIn(batch: Batch, recordAt: (row: number) => Row): Generator<Row | Rejected> {
  const { rows, faults, origin, lines } = batch;
  for (let row = 0; row < rows; row++) {
    const fault = faults.size > 0 ? faults.get(row) : undefined;
    if (!fault) yield recordAt(row);
    else
      yield new Rejected(withPosition({}, origin, lines[row]!), { text: batch.originalText(row), ...fault });
  }
}

/** A guessed type is used to create a target, but an existing target's type wins. */
function outputColumn(column: Column & Partial<SourceColumn>): SourceColumn {
  const { name, type, cells, provisional, scale } = column;
  if (cells === undefined) return declaredColumns({ columns: [column] })[0]!;
  if (cells === 'guessed' || cells === 'untyped' || provisional)
    return { name, type, scale, cells: 'untyped' };
  return { ...column, cells: 'unchecked', hint: undefined };
}
