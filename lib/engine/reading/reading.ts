import type { Context } from '../../core/contracts/context.js';
import type { Source } from '../../core/contracts/source.js';
import type { SourceOptions, TargetOptions } from '../../core/options/definitions.js';
import type { Model } from '../../core/types.js';
import type { Endpoint } from '../../endpoints/endpoint.js';
import { sourceAt } from '../../endpoints/open.js';
import { reshaped, withModel } from '../../endpoints/source-columns.js';
import type { Stage } from '../../records/operators/stage.js';
import type { TransferScope } from '../../records/operators/stages.js';
import type { Member } from '../commits/member.js';
import { type ColumnChanges, withChangedColumns } from '../convert/column-changes.js';
import { conversionOf } from '../convert/conversion.js';
import { converter, withCanonicalCells } from '../convert/converter.js';
import { orSampleAgain } from '../guess/guessed-check.js';
import type { Reshaping, Transfer } from '../transfer.js';
import { keeping } from './unchanged.js';

/** All that decides the rows which a target is offered, but for operators. It can be cloned to another thread. */
export interface Reading {
  readonly options: Omit<SourceOptions, 'model'>;
  readonly model: Model | undefined;
  readonly target: Pick<TargetOptions, 'allowEmpty' | 'round' | 'cutFractions' | 'nonFinite' | 'zone'>;
  readonly changes: ColumnChanges;
  /** The target's model, if it is another, with the names of the columns that are written. */
  readonly written: { readonly model: Model; readonly names: ReadonlySet<string> } | undefined;
  /** A column that operators must pass on as it is. */
  readonly unchanged?: string;
}

interface Operating {
  readonly stages: readonly Stage[];
  readonly scope: TransferScope;
  readonly member?: Member;
  readonly isOneShot: boolean;
}

/** The source's side of a transfer. It refuses a bad option at once, and opens nothing. */
export function sourceSideOf(
  endpoint: Endpoint,
  { options, model, target, changes, written, unchanged }: Reading,
  { stages, scope, member, isOneShot }: Operating,
): Pick<Transfer, 'openSource' | 'reshaping' | 'conversion'> {
  const conversion = conversionOf(options, target);
  const openSource = sourceAt(endpoint, options, { model, refusesEmpty: !target.allowEmpty });

  function asWritten(rows: Source, context: Context): Source {
    if (!written) return rows;
    const isTyped = model !== undefined && stages.length === 0;
    return withModel(isTyped ? withCanonicalCells(rows, conversion, context) : rows, written.model, context, {
      isOptional: ({ name }) => !written.names.has(name),
    });
  }

  if (Object.keys(changes).length + stages.length === 0)
    return { openSource: reshaped(openSource, asWritten), conversion };

  const reshaping: Reshaping = {
    wantsTypes: stages.length > 0,
    isOneShot,
    async apply(opened, context, { canGuessAgain, isDry }) {
      const rows = withChangedColumns(opened, changes, conversion, context);
      if (stages.length === 0) return asWritten(rows, context);
      const convert = converter(rows, rows.columns, conversion, context, canGuessAgain);
      const { operated } = await import('../../records/operators/operated.js');
      const canonical = canGuessAgain ? orSampleAgain(convert) : convert;
      const all = unchanged === undefined ? stages : keeping(unchanged, stages);
      return asWritten(await operated(rows, canonical, all, { scope, member, isDry }, context), context);
    },
  };
  return { openSource, reshaping, conversion };
}
