import type { Database } from '../../core/contracts/database.js';
import type { Load, Step } from '../../core/contracts/dialect.js';
import { createTable } from '../../core/contracts/sql.js';
import type { Table, TableColumn, TriggerEvent } from '../../core/contracts/table.js';
import type { TableName } from '../../core/names.js';
import { WindlassError } from '../../core/errors.js';
import type { TableTargetOptions } from '../../core/options/definitions.js';
import { hidesRows, refuseHiddenCascade, refuseHiddenRows } from './guards.js';
import { triggerSwitch } from './triggers.js';
import { type UserSql, userSql } from './user-sql.js';

export interface Destination {
  readonly name: TableName;
  readonly table: Table;
  readonly columns: readonly TableColumn[];
  /** The columns that identify a row, for the modes that need them. */
  readonly key: readonly string[];
  readonly creates: boolean;
  /** False only if it was seen to be empty when it was opened. */
  readonly holdsRows: boolean;
  readonly guard?: Step;
  readonly finalGuard?: () => Step | undefined;
  /** Other loads are part of the same transaction. */
  readonly isShared: boolean;
  readonly label: string;
}

/** Every statement of a load but those that carry its rows, in the order in which they run. */
export interface LoadPlan extends Pick<
  Destination,
  'name' | 'table' | 'columns' | 'key' | 'creates' | 'holdsRows' | 'guard' | 'finalGuard' | 'label'
> {
  readonly mode: NonNullable<TableTargetOptions['mode']>;
  readonly atomic: boolean;
  /** The rows go to a staging table first, even if the table is free. */
  readonly stages: boolean;
  /** It removes the rows that the table has. */
  readonly clears: boolean;
  /** How it removes them, as the table's triggers see it. */
  readonly clearing: TriggerEvent;
  /** It has no mode, and so must find the table still empty once it has begun. */
  readonly expectsEmpty: boolean;
  /** Row-level security may hide rows, and the user has not accepted that. */
  readonly hidesRows: boolean;
  readonly setUp: readonly Step[];
  readonly begin: (atOnce: boolean) => Step[];
  /** Stands for `begin` once the rows are staged. */
  readonly afterStaging: readonly Step[];
  readonly prepare: readonly Step[];
  readonly finish: readonly Step[];
  /** The one statement that makes the load happen. */
  readonly commit: string;
}

const EVENTS: Record<LoadPlan['mode'], readonly TriggerEvent[]> = {
  append: ['insert'],
  truncate: ['insert', 'delete', 'truncate'],
  merge: ['insert', 'update'],
  delete: ['delete'],
};

export async function planLoad(
  database: Database,
  destination: Destination,
  options: TableTargetOptions,
): Promise<LoadPlan> {
  const { dialect } = database;
  const { table, columns, key, creates, isShared, label, guard } = destination;
  const { mode = 'append' } = options;
  refuseHiddenRows(table, key, options, label);
  const clears = mode === 'truncate' && !creates;
  const before = await userSql(database, options.before, table);
  const custom = await userSql(database, clears ? options.clearSql : undefined, table);
  const after = await userSql(database, options.after, table);
  const clearsAll = clears && (options.clearSql === undefined || custom.onlyTruncatesTable);
  if (clearsAll) refuseHiddenCascade(table, label);
  const triggers = triggerSwitch(dialect, table, EVENTS[mode], options, label);
  const opening = [
    ...(guard ? [guard] : []),
    ...before.steps,
    ...triggers.off,
    ...(clearsAll ? [] : custom.steps),
  ];

  const obstacle = obstacleOf(destination, [before, custom, after], dialect.createAside !== undefined);
  if (isShared && (obstacle !== undefined || (creates && dialect.createAside))) {
    throw new WindlassError(
      'UNSAFE',
      `${label}: ${obstacle ?? 'creating the table commits by itself'}, so it cannot commit together with others`,
    );
  }
  if (isShared && [before, custom, after].some(({ changesSettings }) => changesSettings)) {
    throw new WindlassError(
      'UNSAFE',
      `${label}: its SQL changes a setting, which would hold for the loads that commit with it too`,
    );
  }
  if (obstacle !== undefined && options.atomic !== false) {
    throw new WindlassError(
      'UNSAFE',
      `${label}: ${obstacle}, so the load cannot be all or nothing; set atomic=false to run it anyway`,
    );
  }

  const aside = creates && obstacle === undefined ? dialect.createAside?.(table) : undefined;
  const expectsEmpty = !creates && options.mode === undefined;
  const load: Load = {
    table: aside?.table ?? table,
    columns: mode === 'delete' ? [] : columns,
    // TRUNCATE takes no notice of a policy.
    clear: clearsAll ? (table.hasRowSecurity ? 'delete' : (options.clear ?? 'truncate')) : undefined,
    expectsEmpty,
    isShared,
    excludesWriters: !creates && (clears || mode === 'merge'),
  };
  const creation: Step[] = creates ? [{ sql: createTable(dialect, load.table) }] : [];
  const closing = dialect.finish(load);
  return {
    ...destination,
    table: load.table,
    mode,
    atomic: obstacle === undefined,
    stages:
      isShared ||
      options.directPath === true ||
      mode === 'merge' ||
      mode === 'delete' ||
      obstacle !== undefined ||
      triggers.off.length > 0 ||
      before.blocksReaders ||
      (!clearsAll && custom.blocksReaders),
    clears,
    expectsEmpty,
    hidesRows: hidesRows(table, options),
    clearing: load.clear && dialect.truncates?.(load) ? 'truncate' : 'delete',
    setUp: aside ? [...aside.before, ...creation] : [],
    begin: (atOnce) => dialect.begin(load, atOnce),
    afterStaging: dialect.lock?.(load) ?? dialect.begin(load, false),
    prepare: [...opening, ...(aside ? [] : creation), ...(load.clear ? dialect.clear(load) : [])],
    // The user's last statements get fresh ids, and may mend what the checks would refuse.
    finish: [
      ...triggers.on,
      ...closing.filter(({ refusal }) => refusal === undefined),
      ...after.steps,
      ...closing.filter(({ refusal }) => refusal !== undefined),
      ...(aside ? [dialect.transaction.commit] : []),
    ],
    commit: aside?.rename ?? dialect.transaction.commit.sql,
  };
}

/** What keeps the load from being one transaction, if anything does. */
function obstacleOf(
  { table, creates }: Destination,
  scripts: readonly UserSql[],
  createCommits: boolean,
): string | undefined {
  if (creates && createCommits && scripts.some(({ steps }) => steps.length > 0)) {
    return 'creating the table commits apart from the SQL to run before and after';
  }
  return table.lacksTransactions ?? scripts.find(({ obstacle }) => obstacle)?.obstacle;
}
