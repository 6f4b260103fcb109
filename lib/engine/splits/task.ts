import type { Piece } from '../../core/contracts/format.js';
import type { Split } from '../../core/contracts/split.js';
import type { Recipe } from '../../core/contracts/target.js';
import { converter, validator } from '../convert/converter.js';
import { orSampleAgain } from '../guess/guessed-check.js';
import type { ReshapedSource } from '../transfer.js';
import { BUILT_IN } from '../../formats/built-in.js';
import type { Scope } from '../../endpoints/endpoint.js';
import { resolveLocation } from '../../endpoints/resolve-location.js';
import type { Batch } from '../../core/batch.js';
import { located, type Origin } from '../../core/fault.js';
import { loadTransform } from '../../records/operators/load-transform.js';
import { stagesOf } from '../../records/operators/stages.js';
import { bind } from '../../core/options/variables.js';
import { sourceSideOf } from '../reading/reading.js';
import type { Brief } from './brief.js';
import { failureOf } from './failure.js';
import type { Frame, Outcome } from './part.js';
import { TaskContext } from './task-context.js';

/** Keeps a part, and resolves once it is whole. */
export type Keep = (part: AsyncIterable<Buffer>) => Promise<void>;

/** Makes a file of a task's pieces, with the format's `join`, and gives the piece that stands for it in the part. */
export type MakeFile = (
  pieces: AsyncIterable<Piece>,
  join: (pieces: AsyncIterable<Piece>) => AsyncIterable<Buffer>,
) => Promise<Piece>;

/**
 * Reads, checks and converts one split. It changes no target, so it may run any number of times. It rejects only if
 * its part could not be kept.
 */
export async function runTask(
  brief: Brief,
  split: Split,
  keep: Keep,
  signal: AbortSignal,
  makeFile?: MakeFile,
): Promise<Outcome> {
  const context = new TaskContext({ common: brief.common, split }, brief.maxRejects, signal);
  const kept = keep(context.part);
  kept.catch((error: unknown) => context.fail(error));
  const failure = await fill(brief, context, makeFile).catch((error: unknown) =>
    failureOf(context.causeOf(error)),
  );
  context.part.end();
  await context.close();
  await kept;
  return { ...context.outcome, ...(failure && { failure }) };
}

async function fill(brief: Brief, context: TaskContext, makeFile: MakeFile | undefined): Promise<undefined> {
  const { canGuessAgain, recipe, arguments: values } = brief;
  const scope: Scope = {
    resources: brief.resources,
    bind: values && ((sql, dialect) => bind(sql, dialect, { kind: 'batch argument', values })),
  };
  const stages = stagesOf(brief.transform && (await loadTransform(brief.transform, values ?? {})));
  const endpoint = resolveLocation(brief.location, scope);
  const { openSource, reshaping, conversion } = sourceSideOf(endpoint, brief.reading, {
    stages,
    scope,
    isOneShot: false,
  });
  const opened = await openSource(context);
  try {
    const columns = brief.columns.map((column, at) => ({
      ...column,
      notations: opened.columns[at]!.notations,
    }));
    let source: ReshapedSource = { ...opened, columns };
    if (reshaping) source = await reshaping.apply(source, context, { canGuessAgain, isDry: false });
    context.sourceRows = source.rowsRead;
    const convert = converter(source, brief.targetColumns, conversion, context, canGuessAgain);
    const batches = context.screened(source.batches, canGuessAgain ? orSampleAgain(convert) : convert);
    if (recipe) await addPieces(batches, recipe, context, makeFile);
    else for await (const batch of batches) await context.add(frameOf(batch));
    return undefined;
  } finally {
    await opened.close();
  }
}

async function addPieces(
  batches: AsyncIterable<Batch>,
  recipe: Recipe,
  context: TaskContext,
  makeFile: MakeFile | undefined,
): Promise<void> {
  const { format, options, model, columns, order } = recipe;
  const encoder = await BUILT_IN.get(format)!.load(model).encoder(options);
  const validate = validator(
    columns.map((column) => encoder.targetColumnOf?.({ ...column, cells: 'canonical' }) ?? column),
  );

  async function* ordered(): AsyncGenerator<Batch> {
    for await (const batch of batches) {
      const kept = await context.removeRejects(validate(batch.project(order)));
      if (kept.rows > 0) yield kept;
    }
  }

  const pieces = encoder.piecewise!.piecesOf(columns, ordered(), context);
  const kept = makeFile
    ? [await makeFile(pieces, (own) => encoder.piecewise!.join(columns, own, context))]
    : pieces;
  for await (const piece of kept) await context.add({ kind: 'piece', ...piece });
}

function frameOf({ origin, width, rows, bytes, used, cells, lines, spans }: Batch): Frame {
  const filled = {
    kind: 'batch',
    width,
    rows,
    bytes: bytes.subarray(0, used),
    cells: cells.subarray(0, 2 * rows * width),
    lines: lines.subarray(0, rows),
    spans: spans?.subarray(0, 2 * rows),
  } as const;
  if (!origin.locate) return { ...filled, origins: [origin] };
  const origins: Origin[] = [];
  const indexes = new Uint32Array(rows);
  const ownLines = filled.lines.map((line, row) => {
    const own = located(origin, line);
    if (own.origin !== origins.at(-1)) origins.push(own.origin);
    indexes[row] = origins.length - 1;
    return own.line;
  });
  return { ...filled, origins, lines: ownLines, indexes: origins.length > 1 ? indexes : undefined };
}
