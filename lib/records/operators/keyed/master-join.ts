import { namesOf } from '../../../core/names.js';
import type { Row } from '../../../core/types.js';
import { copied, withPositionOf } from '../../position.js';
import { isRecord } from '../../value-text.js';
import { type Operator, operatorOf } from '../operator.js';
import type { Input } from '../stage.js';
import { type Added, addedOf, assumedColumns, type Wanted } from './added-columns.js';
import { blankOf, columnsOf, fromFields, movedColumn, refuseClash, withColumns } from './fields.js';
import {
  MASTER_OPTIONS,
  type MasterOptions,
  type MasterSides,
  masterStage,
  type MasterUse,
} from './master.js';
import { unshared } from './memory.js';
import { checkOptions, isText, listOf, type Names, satisfying } from './options.js';

interface MasterJoinOptions<
  Record = Row,
  Master = Row,
  Values extends unknown[] = unknown[],
> extends MasterOptions<Record, Master, Values> {
  /** The master's columns to add, or `{ newName: 'column' }`. By default all but its key. */
  readonly columns?: Names | { readonly [name: string]: string };
}

const OPTIONS = {
  ...MASTER_OPTIONS,
  columns: satisfying(
    (given) =>
      isText(given) || ((Array.isArray(given) || isRecord(given)) && Object.values(given).every(isText)),
    "must be a list of names, or a mapping such as { newName: 'column' }",
  ),
};

const CLASH_HINT = "choose or rename the master's with the option columns";

/** Adds to each record the columns of the master's record that has its key. */
export function masterJoin<
  Record = Row,
  Master = Row,
  Joined = Record & Master,
  Values extends unknown[] = unknown[],
>(
  master: Input<Master>,
  options: MasterJoinOptions<Record, Master, Values>,
  ...values: Values
): Operator<Record, Joined> {
  checkOptions('masterJoin', options, OPTIONS, 'key');
  const { columns } = options;
  const wanted: Wanted | undefined = isRecord(columns)
    ? Object.entries(columns)
    : columns === undefined
      ? undefined
      : listOf(columns).map((name) => [undefined, name]);
  const stage = masterStage('masterJoin', master, options, values, (sides) => joining(master, sides, wanted));
  return operatorOf({ ...stage, reshapes: true });
}

function joining(master: Input<unknown>, sides: MasterSides, wanted: Wanted | undefined): MasterUse {
  const { model, masterModel, masterKey } = sides;
  const masterColumns = columnsOf(masterModel);
  const typed = masterColumns
    ? addedOf(masterColumns, masterKey, wanted)
    : columnsOf(model) && assumedColumns(master, sides, wanted);
  let added: readonly Added[] =
    typed ?? wanted?.map(([name, from]) => ({ name: name ?? from, from: { name: from } })) ?? [];
  let needed = added.map(({ from }) => from.name);
  const seen = new Set<string>();

  /** Without a model, the master's columns are the union of its records' properties. */
  function learn(record: Row): readonly string[] {
    const before = seen.size;
    for (const name in record) seen.add(name);
    if (seen.size === before) return needed;
    const found = addedOf(
      [...seen].map((name) => ({ name })),
      masterKey,
      wanted,
    );
    added = found.map(({ name, from }, at) => ({ name: typed?.[at]?.name ?? name, from }));
    return (needed = added.map(({ from }) => from.name));
  }

  const blankFor = fromFields(model, (fields) => {
    const names = namesOf(added);
    refuseClash('masterJoin', namesOf(fields), names, CLASH_HINT);
    return blankOf(names);
  });

  return {
    model:
      columnsOf(model) &&
      withColumns(
        model!,
        typed!.map(({ name, from }) => movedColumn(from, name)),
      ),
    needs: masterColumns || (typed && Array.isArray(master)) ? () => needed : learn,
    pass(record, match) {
      const joined = copied(record, blankFor(record));
      if (match) for (const { name, from } of added) joined[name] = unshared(match[from.name] ?? null);
      return withPositionOf(joined, record);
    },
  };
}
