import type { Batch } from '../core/batch.js';
import type { Context } from '../core/contracts/context.js';
import type { OpenSource, Source, SourceColumn } from '../core/contracts/source.js';
import type { Plan } from '../core/contracts/target.js';
import type { Endpoint } from '../endpoints/endpoint.js';
import { sourceAt } from '../endpoints/open.js';
import { reshaped, withModel } from '../endpoints/source-columns.js';
import type { Attempt } from './attempt/attempt.js';
import { withChangedColumns } from './convert/column-changes.js';
import { conversionOf } from './convert/conversion.js';
import { type Conversion, converter, withCanonicalCells } from './convert/converter.js';
import { withGuessedTypes } from './guess/guess.js';
import { orSampleAgain } from './guess/guessed-check.js';
import type { SourceSpec, Transfer, TransformRun } from './spec.js';

/** What the reader of a source wants of its types. */
export interface Typing {
  /** Untyped text is to get guessed types, unless the option `guess` forbids it. */
  readonly wantsTypes: boolean;
  /** Opens the rows to guess from, if they are not the source's own. */
  readonly sample?: OpenSource;
  /** The columns that were decided when the source was opened before, as a split's task is told. */
  readonly columns?: readonly SourceColumn[];
}

/**
 * Opens a source, applies its model, and guesses the types that are still missing. `typing` may be a function, which
 * is shown the source before the guess. If this fails, nothing is left open.
 */
export async function openTypedSource(
  endpoint: Endpoint,
  spec: SourceSpec,
  attempt: Attempt,
  typing: Typing | ((source: Source) => Typing | Promise<Typing>),
): Promise<Source> {
  const declared = sourceAt(endpoint, spec.options, spec);
  // If nothing changes the columns, the target's model types them, and there is nothing left to guess.
  const open = changesColumns(spec) ? declared : reshaped(declared, (rows) => asWritten(rows, spec, attempt));
  let source = await open(attempt);
  try {
    const { wantsTypes, sample, columns } = typeof typing === 'function' ? await typing(source) : typing;
    if (columns)
      return {
        ...source,
        columns: columns.map((column, at) => ({ ...column, notations: source.columns[at]!.notations })),
      };
    const { guess } = attempt;
    const needsEveryRow = source.rereadable && !guess.canGuessAgain && !sample;
    if (needsEveryRow && source.sampled && !guess.scanWholeSource) {
      await source.close();
      guess.scanWholeSource = true;
      source = await open(attempt);
    }
    if (!wantsTypes || spec.options.guess === false) return source;
    return await withGuessedTypes(source, needsEveryRow ? open : sample, attempt);
  } catch (error) {
    await source.close();
    throw error;
  }
}

/** Puts a typed source through its column changes, its operators and the target's model, in that order. */
export async function transformSource(
  source: Source,
  spec: SourceSpec,
  attempt: Attempt,
  { transform, ...run }: Pick<Transfer, 'transform'> & Omit<TransformRun, 'convert' | 'unchanged'>,
): Promise<Source> {
  if (!changesColumns(spec)) return source;
  const rows = withChangedColumns(source, spec.changes ?? {}, conversionIn(spec), attempt);
  if (!transform) return asWritten(rows, spec, attempt);
  const convert = converterFor(rows, rows.columns, spec, attempt);
  const made = await transform.apply(
    rows,
    { ...run, convert, unchanged: spec.operators?.unchanged },
    attempt,
  );
  attempt.tally.sourceRows = made.rowsRead;
  return asWritten(made, spec, attempt);
}

/** Checks and converts batches for the target's columns, and marks the rows that do not fit. */
export function converterFor(
  source: Source,
  targetColumns: Plan['targetColumns'],
  spec: SourceSpec,
  attempt: Attempt,
): (batch: Batch) => Batch {
  const { canGuessAgain } = attempt.guess;
  const convert = converter(source, targetColumns, conversionIn(spec), attempt, canGuessAgain);
  return canGuessAgain ? orSampleAgain(convert) : convert;
}

/** Counts and converts batches, rejects their bad rows, and passes on those that still have rows. */
export async function* goodRows(
  batches: AsyncIterable<Batch>,
  convert: (batch: Batch) => Batch,
  attempt: Attempt,
  onBatch?: () => void,
): AsyncGenerator<Batch> {
  for await (const batch of batches) {
    attempt.tally.offered += batch.rows;
    const good = await attempt.removeRejects(convert(batch));
    if (good.rows > 0) yield good;
    onBatch?.();
  }
}

export function conversionIn({ options, conversion = {} }: SourceSpec): Conversion {
  return conversionOf(options, conversion);
}

function changesColumns({ changes = {}, operators }: SourceSpec): boolean {
  return operators !== undefined || Object.keys(changes).length > 0;
}

function asWritten(rows: Source, spec: SourceSpec, context: Context): Source {
  const { written, model, operators } = spec;
  if (!written) return rows;
  const checked = model && !operators ? withCanonicalCells(rows, conversionIn(spec), context) : rows;
  return withModel(checked, written.model, context, { isOptional: ({ name }) => !written.names.has(name) });
}
