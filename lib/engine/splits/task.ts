import type { Batch } from '../../core/batch.js';
import type { Context } from '../../core/contracts/context.js';
import type { Piece } from '../../core/contracts/format.js';
import type { SourceColumn } from '../../core/contracts/source.js';
import type { Assignment, Split } from '../../core/contracts/split.js';
import type { Plan, EncoderSpec } from '../../core/contracts/target.js';
import { type OptionStyle, setOptionStyle } from '../../core/options/advice.js';
import type { Scope } from '../../endpoints/endpoint.js';
import { resolveLocation } from '../../endpoints/resolve-location.js';
import { BUILT_IN } from '../../formats/built-in.js';
import { Attempt } from '../attempt/attempt.js';
import { validator } from '../convert/converter.js';
import { loadTransform } from '../load-transform.js';
import { converterFor, goodRows, openTypedSource, transformSource } from '../source.js';
import type { SourceSpec } from '../spec.js';
import { failureOf } from './failure.js';
import { frameOf, PartWriter } from './part-writer.js';
import type { TaskResult } from './part.js';

/** All that a task needs besides its split. It can be cloned to another thread or process, and may hold secrets. */
export interface TaskSpec {
  readonly location: string;
  /** The resources that the source and the operators name, and the batch arguments. */
  readonly scope: Pick<Scope, 'resources' | 'arguments'>;
  readonly source: SourceSpec;
  /** Absent if a bad row fails the transfer. */
  readonly maxRejects: number | undefined;
  /** What the source's division tells every task. */
  readonly common: unknown;
  /** The source's columns, before any operator. */
  readonly columns: readonly SourceColumn[];
  readonly targetColumns: Plan['targetColumns'];
  /** Present if tasks encode the target's bytes themselves. */
  readonly encoderSpec: EncoderSpec | undefined;
  readonly canGuessAgain: boolean;
  readonly optionStyle: OptionStyle;
}

/** Stores a part, and resolves once it is whole. */
export type StorePart = (part: AsyncIterable<Buffer>) => Promise<void>;

/** Makes a file of a task's pieces, with the format's `join`, and gives the piece that stands for it in the part. */
export type MakeFile = (
  pieces: AsyncIterable<Piece>,
  join: (pieces: AsyncIterable<Piece>) => AsyncIterable<Buffer>,
) => Promise<Piece>;

/** The context of a task. Its source reads one split, and reports how it understood the values. */
class TaskAttempt extends Attempt {
  readonly assignment: Assignment;
  readonly guesses = new Map<string, () => string | undefined>();

  constructor({ common, canGuessAgain }: TaskSpec, split: Split, signal: AbortSignal) {
    super(signal, { canGuessAgain });
    this.assignment = { common, split };
  }

  recordGuess(subject: string, reading: () => string | undefined): void {
    this.guesses.set(subject, reading);
  }
}

/**
 * Reads, checks and converts one split. It changes no target, so it may run any number of times. It rejects only if
 * its part could not be stored.
 */
export async function runTask(
  task: TaskSpec,
  split: Split,
  store: StorePart,
  signal: AbortSignal,
  makeFile?: MakeFile,
): Promise<TaskResult> {
  setOptionStyle(task.optionStyle);
  const attempt = new TaskAttempt(task, split, signal);
  const { cancellation, tally, guesses } = attempt;
  const part = (attempt.rejects = new PartWriter(task.maxRejects, attempt.signal));
  const stored = store(part.chunks);
  stored.catch((error: unknown) => attempt.fail(error));
  const failure = await fill(part, task, attempt, makeFile).catch((error: unknown) =>
    failureOf(cancellation.causeOf(error)),
  );
  part.end();
  cancellation.detach();
  await stored;
  const assumed = [...guesses].flatMap(([subject, tell]) => {
    const reading = tell();
    return reading === undefined ? [] : [[subject, reading] as const];
  });
  const { size, checksum } = part;
  return { read: tally.read, size, checksum, notes: [...tally.notes], assumed, ...(failure && { failure }) };
}

async function fill(
  part: PartWriter,
  task: TaskSpec,
  attempt: Attempt,
  makeFile?: MakeFile,
): Promise<undefined> {
  const { source: spec, scope, columns, encoderSpec } = task;
  const transform = await loadTransform(spec.operators?.module, scope);
  const opened = await openTypedSource(resolveLocation(task.location, scope), spec, attempt, {
    wantsTypes: false,
    columns,
  });
  try {
    const source = await transformSource(opened, spec, attempt, { transform, scope, isDry: false });
    const batches = goodRows(
      source.batches,
      converterFor(source, task.targetColumns, spec, attempt),
      attempt,
    );
    if (encoderSpec)
      for await (const piece of piecesOf(batches, encoderSpec, attempt, makeFile))
        await part.write({ kind: 'piece', ...piece });
    else for await (const batch of batches) await part.write(frameOf(batch));
    return undefined;
  } finally {
    await opened.close();
  }
}

async function* piecesOf(
  batches: AsyncIterable<Batch>,
  { format, options, model, columns, order }: EncoderSpec,
  context: Context,
  makeFile: MakeFile | undefined,
): AsyncGenerator<Piece> {
  const encoder = await BUILT_IN.get(format)!.load(model).encoder(options);
  const validate = validator(
    columns.map((column) => encoder.targetColumnOf?.({ ...column, cells: 'canonical' }) ?? column),
  );
  async function* ordered(): AsyncGenerator<Batch> {
    for await (const batch of batches) {
      const good = await context.removeRejects(validate(batch.project(order)));
      if (good.rows > 0) yield good;
    }
  }
  const pieces = encoder.piecewise!.piecesOf(columns, ordered(), context);
  if (makeFile) yield await makeFile(pieces, (own) => encoder.piecewise!.join(columns, own, context));
  else yield* pieces;
}
