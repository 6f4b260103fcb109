import type { SourceColumn } from '../../../core/contracts/source.js';
import { WindlassError } from '../../../core/errors.js';
import type { Column } from '../../../core/types.js';
import { RecordSample } from '../../record-sample.js';
import type { Input } from '../stage.js';
import { type Field, findFields } from './fields.js';
import type { MasterSides } from './master.js';

/** A column of the master, and its name in the joined record. */
export interface Added<Found extends Field = Field> {
  readonly name: string;
  readonly from: Found;
}

/** Pairs of a new name, if there is one, and a column of the master. */
export type Wanted = readonly (readonly [string | undefined, string])[];

export function addedOf<Found extends Field>(
  fields: readonly Found[],
  key: readonly string[],
  wanted: Wanted | undefined,
): Added<Found>[] {
  if (!wanted) {
    const keyFields = findFields(key, fields, 'the master');
    return fields.filter((field) => !keyFields.includes(field)).map((from) => ({ name: from.name, from }));
  }
  return wanted.map(([name, column]) => {
    const from = findFields([column], fields, 'the master')[0]!;
    return { name: name ?? from.name, from };
  });
}

/** Infers the added columns of a master that has no model, so that the joined stream still has a model. */
export function assumedColumns(
  master: Input<unknown>,
  { masterModel, masterKey }: MasterSides,
  wanted: Wanted | undefined,
): Added<Column>[] {
  if (Array.isArray(master) && master.length > 0) {
    const sample = new RecordSample();
    for (const record of master) {
      sample.add(record);
      sample.records.pop();
    }
    return addedOf(sample.columns, masterKey, wanted);
  }
  // Here the master is either an empty array, or a stream that cannot be sampled.
  if (!wanted && !masterModel && !Array.isArray(master))
    throw new WindlassError(
      'USAGE',
      'masterJoin cannot tell the columns of its master before reading it; list them with the option columns',
    );
  return (wanted ?? []).map(([name, column]) => {
    const from: SourceColumn = { name: column, type: 'TEXT', cells: 'untyped' };
    return { name: name ?? column, from };
  });
}
