import { quoted, WindlassError } from '../../core/errors.js';
import { findColumns } from '../../core/names.js';
import type { Row } from '../../core/types.js';
import type { Stage } from './stage.js';

/** The stages, failing if they change a column. Each must be done with a record before it takes the next. */
export function withUnchangedColumn(column: string, stages: readonly Stage[]): Stage[] {
  let given: unknown;
  const watching = (owner: string, see: (value: unknown) => void): Stage => ({
    name: 'incremental',
    open(model) {
      const name = model ? model.columns[findColumns([column], model.columns, owner)[0]!]!.name : column;
      return { model, step: (record: Row) => (see(record[name]), record) };
    },
  });

  function compare(value: unknown): void {
    if (String(value) === String(given)) return;
    const message = `an operator changed ${quoted(column)}, so the target cannot tell where to go on in the source; put the new value in another column`;
    throw new WindlassError('USAGE', message);
  }

  return [
    watching("the operators' input", (value) => (given = value)),
    ...stages,
    watching("the operators' output", compare),
  ];
}
