import * as v from 'valibot';
import { sharesDatabase } from '../commits/commit-group.js';
import type { Member } from '../commits/member.js';
import type { Planned } from '../commits/run-alone.js';
import type { Context } from '../../core/contracts/context.js';
import type { OpenSource, Source } from '../../core/contracts/source.js';
import { givenModel } from '../../formats/dmdl/given-model.js';
import { reshaped } from '../../endpoints/source-columns.js';
import type { Transfer } from '../transfer.js';
import { sourceOptionsOf, targetAt, targetOptionsOf, writtenColumns } from '../../endpoints/open.js';
import { isOneShot, withPattern } from '../../endpoints/identity.js';
import { rejectsEndpoints, withOwnOutputs } from '../../endpoints/own-outputs.js';
import type { Endpoint } from '../../endpoints/endpoint.js';
import { rejectsPolicy } from '../rejects-policy.js';
import { WindlassError } from '../../core/errors.js';
import type { Operators } from '../../records/operators/stage.js';
import { reachOf, stagesOf, type TransferScope } from '../../records/operators/stages.js';
import { COLUMN_CHANGES } from '../../core/options/column-changes.js';
import {
  type OptionsOf,
  PROGRAM_OPTIONS,
  type ProgramOptions,
  SHORTCUTS,
  type SourceOptions,
  type TargetOptions,
  TRANSFER_OPTIONS,
} from '../../core/options/definitions.js';
import { INCREMENTAL_OPTIONS, type IncrementalOptions } from '../../core/options/incremental.js';
import { parseOptions } from '../../core/options/parse-options.js';
import { asksForSplits, SPLIT_OPTIONS, type SplitOptions } from '../../core/options/splits.js';
import { type Reading, sourceSideOf } from '../reading/reading.js';

export type TransferOptions = ProgramOptions &
  IncrementalOptions &
  SplitOptions &
  OptionsOf<typeof TRANSFER_OPTIONS & typeof SHORTCUTS.in & typeof SHORTCUTS.out & typeof COLUMN_CHANGES> & {
    /** The options of the source. */
    in?: SourceOptions;
    /** The options of the target. */
    out?: TargetOptions;
    /** The operators that the records go through. */
    transform?: Operators;
  };

const END_OPTIONS = v.optional(v.looseObject({}, 'must be an object'));

const OPTIONS = {
  ...SHORTCUTS.in,
  ...SHORTCUTS.out,
  ...TRANSFER_OPTIONS,
  ...COLUMN_CHANGES,
  ...INCREMENTAL_OPTIONS,
  ...SPLIT_OPTIONS,
  ...PROGRAM_OPTIONS,
  in: END_OPTIONS,
  out: END_OPTIONS,
  transform: v.optional(v.unknown()),
};

/** The transfer between two places. It throws for wrong usage, and opens neither. */
export async function planTransfer(
  from: Endpoint,
  to: Endpoint,
  options: TransferOptions,
  scope: TransferScope,
): Promise<Planned> {
  parseOptions(OPTIONS, options, 'copy');
  const sourceOptions: SourceOptions = { ...from.in, ...options.in, ...pick(options, SHORTCUTS.in) };
  const targetOptions: TargetOptions = { ...to.out, ...options.out, ...pick(options, SHORTCUTS.out) };
  sourceOptionsOf(from, sourceOptions);
  targetOptionsOf(to, targetOptions);
  const target = withPattern(scope.asTarget?.(to) ?? to, targetOptions.resourcePattern);
  const stages = stagesOf(options.transform);
  const { inputs, outputs, ...reach } = reachOf(stages, scope, target);
  const deleter = { ...target, out: targetOptionsOf(target, targetOptions) };
  const ownOutputs = (): Endpoint[] => [
    deleter,
    ...outputs,
    ...rejectsEndpoints(options.rejects, scope),
    ...reach.rejects.map((endpoint) => ({ ...endpoint, out: { literal: true } })),
  ];
  const fed = from.kind === 'file' && target.kind === 'table' ? { ...from, feedsTable: true } : from;
  const source = withOwnOutputs(withPattern(fed, sourceOptions.resourcePattern), ownOutputs);
  const changes = pick(options, COLUMN_CHANGES);
  const hasChanges = Object.keys(changes).length > 0;

  const readAs = options.in?.model ?? options.model ?? source.in?.model;
  const keepsColumns = !hasChanges && !stages.some(({ reshapes }) => reshapes);
  const made = target.kind === 'file' ? stages.findLast(({ reshapes }) => reshapes)?.model : undefined;
  const writtenAs = options.out?.model ?? (keepsColumns ? options.model : made) ?? target.out?.model;
  const isOneModel = writtenAs === readAs && keepsColumns;
  const [own, other] = await Promise.all(
    [readAs, isOneModel ? undefined : writtenAs].map(async (given) =>
      given ? givenModel(given) : undefined,
    ),
  );
  const writing = isOneModel ? own : other;
  const { allowEmpty, round, cutFractions, nonFinite, zone } = targetOptions;
  const whole: Reading = {
    options: sourceOptionsOf(from, sourceOptions),
    model: own?.model,
    target: { allowEmpty, round, cutFractions, nonFinite, zone },
    changes,
    written: other && {
      model: other.model,
      names: new Set(writtenColumns(target, targetOptions, other.model).map((column) => column.from)),
    },
  };
  if (options.incremental === undefined && options.lookBack !== undefined)
    throw new WindlassError(
      'USAGE',
      'lookBack needs the incremental option, the column that it looks back in',
    );
  const increment =
    options.incremental === undefined
      ? undefined
      : new (await import('../incremental/increment.js')).Increment(options.incremental, {
          source,
          target,
          reading: whole,
          stages,
          targetOptions,
          model: writing?.model,
          options,
        });
  const reading = increment?.reading ?? whole;
  const operating = {
    stages,
    scope: { ...scope, ownOutputs },
    isOneShot: reach.isOneShot || inputs.some(isOneShot),
  };
  sourceSideOf(source, reading, operating);
  const read = [source, ...inputs].map((endpoint) => ({ ...endpoint, out: undefined }));
  const rejects = rejectsPolicy(options, [...read, deleter, ...outputs, ...reach.rejects], scope);
  targetAt(target, targetOptions, writing?.model);

  const { mode = target.kind === 'table' ? target.defaults?.mode : undefined } = targetOptions;
  const addsRows = !increment && target.kind !== 'file' && (mode === undefined || mode === 'append');
  const splitter = asksForSplits(options)
    ? (await import('../splits/plan-splits.js')).planSplits({
        source,
        target,
        targetOptions,
        inputs,
        reading,
        stages,
        scope,
        options,
        addsRows,
      })
    : undefined;

  const warned = (opened: Source, context: Context): Source => (
    own?.warn(context),
    other?.warn(context),
    opened
  );
  const openNow: OpenSource = (context) => sourceSideOf(source, reading, operating).openSource(context);

  function sourceSide(member: Member | undefined): ReturnType<typeof sourceSideOf> {
    const side = sourceSideOf(source, reading, { ...operating, member });
    return { ...side, openSource: reshaped(increment?.source(openNow) ?? side.openSource, warned) };
  }

  const isShared = target.kind === 'table' && sharesDatabase(target.database, [target, ...outputs]);
  const openTargetAt = (endpoint: Endpoint): Transfer['openTarget'] =>
    increment?.targetAt(endpoint) ?? targetAt(endpoint, targetOptions, writing?.model);
  const transfer = (member?: Member): Transfer => ({
    ...sourceSide(member),
    splitter,
    mustSplit: options.engine === 'spark',
    openTarget: openTargetAt(member?.target ?? (isShared ? { ...target, isShared } : target)),
    guess: sourceOptions.guess ?? true,
    rejects,
    retryCount: options.retryCount,
    retryInterval: options.retryInterval,
    retryOn: options.retryOn,
    dryRun: options.dryRun,
    signal: options.signal,
  });
  return { source, target, inputs, outputs, transfer };
}

function pick(options: object, set: object): object {
  return Object.fromEntries(
    Object.entries(options).filter(([name, value]) => name in set && value !== undefined),
  );
}
