import type { Dialect } from '../../core/contracts/dialect.js';
import type { Endpoint } from '../../endpoints/endpoint.js';
import { quoted, WindlassError } from '../../core/errors.js';
import type { Column } from '../../core/types.js';
import type { Stage } from '../../records/operators/stage.js';
import { isStop } from '../../records/operators/stages.js';
import type { RejectOptions, TargetOptions } from '../../core/options/definitions.js';
import { hasFurtherClause } from '../../endpoints/tables/table-splits.js';

/** Refuses whatever could skip or repeat a row. */
export function refuseUnfit(
  target: Endpoint,
  { mode = 'merge', clearSql, atomic }: TargetOptions,
  { rejects }: RejectOptions,
  stages: readonly Stage[],
): asserts target is Extract<Endpoint, { kind: 'table' }> {
  const whole = stages.find(({ spansRecords }) => spansRecords);
  const branching = stages.find(({ outputs = [] }) => outputs.some((output) => !isStop(output)));
  const reason = [
    target.kind !== 'table' && 'needs a table as its target, from which it reads the position',
    mode !== 'merge' && `cannot go with mode=${mode}; leave the mode out`,
    clearSql !== undefined && 'cannot go with clearSql',
    atomic === false &&
      'cannot go with atomic=false, as a part of a load would move the position past the rest',
    rejects !== undefined &&
      'cannot go with rejects, as the position would move past a rejected row for good; mend bad rows, or leave them out with where or a filter',
    whole && `cannot go with ${whole.name}, which needs all of the records`,
    branching && `cannot go with the further outputs of ${branching.name}, which would get rows twice`,
  ].find((each) => typeof each === 'string');
  if (reason) throw new WindlassError('USAGE', `incremental ${reason}`);
}

/** The first run would pass, and every later one fail. */
export function refuseFurtherClause(where: string | undefined, dialect: Dialect): void {
  if (where !== undefined && hasFurtherClause(where, dialect))
    throw new WindlassError(
      'USAGE',
      'incremental needs a where that is only a condition, without ORDER BY or LIMIT',
    );
}

/** As text, 9 comes after 10. */
export function refuseAsText(source: Column, target: Column): void {
  if (target.type !== 'TEXT' || source.type === 'TEXT') return;
  const message = `incremental column ${quoted(source.name)} is ${source.type}, but the target holds it as text, which has another order`;
  throw new WindlassError('USAGE', message);
}
