import type { Context } from '../../core/contracts/context.js';
import { rowsOf } from '../../core/contracts/sql.js';
import type { Table, TableColumn } from '../../core/contracts/table.js';
import type { Conversion } from '../convert/converter.js';
import { quoted, WindlassError } from '../../core/errors.js';
import { type TableName, findColumns } from '../../core/names.js';
import { ordinalOf } from '../../core/ordinal.js';
import type { TableTargetOptions } from '../../core/options/definitions.js';
import { connectTo, type TableEndpoint } from '../../endpoints/tables/table-endpoint.js';
import { horizonOf, kindOf, refuseEndless, windowStart } from './bounds.js';
import { ColumnValues } from './column-values.js';
import { PositionChecks, within } from './conditions.js';
import type { HeldRows } from './held-rows.js';

/** Every value is as the target holds it. */
export interface Range {
  /** The greatest value that is not in the future. */
  readonly position: string;
  /** The least value that is read again. */
  readonly start: string;
  /** The least value at which a late row would be found. */
  readonly comparedFrom: string;
  /** The target has rows in the window that the source no longer has. */
  readonly losesRows?: boolean;
  /** Present if the source's rows before the window are compared as they arrive. */
  readonly held?: HeldRows;
}

export type Widening = Omit<Range, 'position'>;

/** The rows of an existing target that are read again. */
export interface Window {
  readonly table: Table;
  readonly column: TableColumn;
  /** Its connection is closed. */
  readonly values: ColumnValues;
  /** Absent if there is no position, and the window is the whole table. */
  readonly range: Range | undefined;
  /** For dates and times, the last value that is not in the future. */
  readonly horizon: string | undefined;
  /** How many it has. They are counted only if the table has no key. */
  readonly rows: number;
  readonly clearSql: string;
  readonly checks: PositionChecks;
}

interface Wanted {
  readonly table: TableName;
  readonly column: string;
  readonly lookBack: string;
  readonly options: TableTargetOptions;
  readonly conversion: Conversion;
  /** Moves the start back to the first row that the target lacks. */
  readonly widen?: (target: ColumnValues, start: string) => Promise<Widening>;
}

/** Nothing, if there is no such table. It has a connection of its own, which keeps no lock. */
export async function readWindow(
  end: TableEndpoint,
  wanted: Wanted,
  context: Context,
): Promise<Window | undefined> {
  const { lookBack, options, conversion } = wanted;
  const database = await connectTo(end, 'write', options, context);
  try {
    const { dialect } = database;
    const { label } = end;
    const table = await database.findTable(wanted.table, options);
    if (!table) return undefined;
    const column = table.columns[findColumns([wanted.column], table.columns, label)[0]!]!;
    if (column.typeless)
      throw new WindlassError(
        'USAGE',
        `incremental needs ${label} to declare a type for ${quoted(column.name)}`,
      );
    kindOf(column, lookBack);
    const { zone } = conversion;
    const at = {
      database,
      dialect,
      column,
      conditions: [],
      conversion: { zone },
      label,
      signal: context.signal,
    };
    const values = ColumnValues.ofTable(table, at);
    const horizon = horizonOf(column.type);
    const position = await positionOf(values, horizon);
    let range: Range | undefined;
    if (position !== undefined) {
      const start = windowStart(column, position, lookBack, zone);
      range = { position, start, comparedFrom: start, ...(await wanted.widen?.(values, start)) };
    }
    const rows = `${rowsOf(table)}${range ? ` WHERE ${within(dialect, column, { start: range.start })}` : ''}`;
    const [count] = table.key.length > 0 ? [0] : (await database.firstRow(`SELECT count(*) FROM ${rows}`))!;
    const checks = new PositionChecks(dialect, table, column, horizon);
    return {
      table,
      column,
      values,
      range,
      horizon,
      rows: Number(count),
      clearSql: `DELETE FROM ${rows}`,
      checks,
    };
  } finally {
    await database.close();
  }
}

async function positionOf(values: ColumnValues, horizon: string | undefined): Promise<string | undefined> {
  const greatest = await values.greatest();
  if (greatest === undefined) return undefined;
  refuseEndless(values.at.column, greatest);
  const isFuture = horizon !== undefined && ordinalOf('moment', greatest) > ordinalOf('moment', horizon);
  return isFuture ? values.only('<=', horizon).greatest() : greatest;
}
