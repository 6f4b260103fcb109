import type { Description, OpenTarget, Plan, Target } from '../core/contracts/target.js';
import type { Batch } from '../core/batch.js';
import { findColumns } from '../core/names.js';
import { renamedKey } from './source-columns.js';

export interface WrittenColumn {
  /** Its name in the source. */
  readonly from: string;
  /** Its name in the target, if that is another. */
  readonly name?: string;
}

/** A target that is shown only some columns of the source, in their given order. */
export function withWrittenColumns(written: readonly WrittenColumn[], open: OpenTarget): OpenTarget {
  return async (context, sourceName) => {
    const target = await open(context, sourceName);
    return {
      wantsTypes: target.wantsTypes,
      atomic: target.atomic,
      plan: (source) => (source.columns.length === 0 ? target.plan(source) : planOf(target, source, written)),
      close: () => target.close(),
    };
  };
}

async function planOf(target: Target, source: Description, written: readonly WrittenColumn[]): Promise<Plan> {
  const indexes = findColumns(
    written.map(({ from }) => from),
    source.columns,
    source.origin.name,
  );
  const chosen = indexes.map((index) => source.columns[index]!);
  const columns = chosen.map((column, at) => ({ ...column, name: written[at]!.name ?? column.name }));
  const newNames = new Map(chosen.map(({ name }, at) => [name, columns[at]!.name]));
  const plan = await target.plan({
    ...source,
    columns,
    key: renamedKey(source.key, newNames),
    positional: false,
  });

  // Batches come with the columns that have a target column, in the source's order.
  const stored = indexes.filter((_index, at) => plan.targetColumns[at]);
  const arriving = placesOf(stored.toSorted((a, b) => a - b));
  const order = stored.map((index) => arriving.get(index)!);
  const places = placesOf(indexes);
  return {
    ...plan,
    targetColumns: source.columns.map((_column, index) => plan.targetColumns[places.get(index) ?? -1]),
    write: (batches) => plan.write(projected(batches, order)),
    pieces: plan.pieces && { ...plan.pieces, encoderSpec: { ...plan.pieces.encoderSpec, order } },
    commit: () => plan.commit(),
  };
}

function placesOf(indexes: readonly number[]): Map<number, number> {
  return new Map(indexes.map((index, at) => [index, at]));
}

/** Unlike a generator, it can be left while a batch is being waited for. */
function projected(batches: AsyncIterable<Batch>, order: readonly number[]): AsyncIterable<Batch> {
  return {
    [Symbol.asyncIterator]() {
      const iterator = batches[Symbol.asyncIterator]();
      return {
        async next() {
          const next = await iterator.next();
          return next.done ? next : { value: next.value.project(order) };
        },
        return: async () => (await iterator.return?.()) ?? { done: true, value: undefined },
      };
    },
  };
}
