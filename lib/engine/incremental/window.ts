import type { Context } from '../../core/contracts/context.js';
import { rowsOf } from '../../core/contracts/sql.js';
import type { Table, TableColumn } from '../../core/contracts/table.js';
import type { Conversion } from '../convert/converter.js';
import { quoted, WindlassError } from '../../core/errors.js';
import { type TableName, findColumns } from '../../core/names.js';
import { ordinalOf } from '../../core/ordinal.js';
import type { TableTargetOptions } from '../../core/options/definitions.js';
import { connectTo, type TableEndpoint } from '../../endpoints/tables/table-endpoint.js';
import { latestPossibleOf, kindOf, refuseInfinite, windowStart } from './bounds.js';
import { ColumnValues } from './column-values.js';
import { WatermarkChecks, within } from './conditions.js';
import type { RecentRows } from './recent-rows.js';

/** Every value is as the target holds it. */
export interface Range {
  /** The greatest value that is not in the future. */
  readonly watermark: string;
  /** The least value that is read again. */
  readonly start: string;
  /** The least value at which a late row would be found. */
  readonly comparedFrom: string;
  /** The target has rows in the window that the source no longer has. */
  readonly losesRows?: boolean;
  /** Present if the source's rows before the window are compared as they arrive. */
  readonly recent?: RecentRows;
}

export type WindowStart = Omit<Range, 'watermark'>;

/** The rows of an existing target that are read again. */
export interface Window {
  readonly table: Table;
  readonly column: TableColumn;
  /** Its connection is closed. */
  readonly values: ColumnValues;
  /** Absent if there is no watermark, and the window is the whole table. */
  readonly range: Range | undefined;
  /** For dates and times, the last value that is not in the future. */
  readonly latestPossible: string | undefined;
  /** How many it has. They are counted only if the table has no key. */
  readonly rows: number;
  readonly clearSql: string;
  readonly checks: WatermarkChecks;
}

interface Wanted {
  readonly table: TableName;
  readonly column: string;
  readonly lookBack: string;
  readonly options: TableTargetOptions;
  readonly conversion: Conversion;
  /** Moves the start back to the first row that the target lacks. */
  readonly findStart?: (target: ColumnValues, start: string) => Promise<WindowStart>;
}

/** Nothing, if there is no such table. It has a connection of its own, which keeps no lock. */
export async function readWindow(
  endpoint: TableEndpoint,
  wanted: Wanted,
  context: Context,
): Promise<Window | undefined> {
  const { lookBack, options, conversion } = wanted;
  const database = await connectTo(endpoint, 'write', options, context);
  try {
    const { dialect } = database;
    const { label } = endpoint;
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
    const latestPossible = latestPossibleOf(column.type);
    const watermark = await watermarkOf(values, latestPossible);
    let range: Range | undefined;
    if (watermark !== undefined) {
      const start = windowStart(column, watermark, lookBack, zone);
      range = { watermark, start, comparedFrom: start, ...(await wanted.findStart?.(values, start)) };
    }
    const rows = `${rowsOf(table)}${range ? ` WHERE ${within(dialect, column, { start: range.start })}` : ''}`;
    const [count] = table.key.length > 0 ? [0] : (await database.firstRow(`SELECT count(*) FROM ${rows}`))!;
    const checks = new WatermarkChecks(dialect, table, column, latestPossible);
    return {
      table,
      column,
      values,
      range,
      latestPossible,
      rows: Number(count),
      clearSql: `DELETE FROM ${rows}`,
      checks,
    };
  } finally {
    await database.close();
  }
}

async function watermarkOf(
  values: ColumnValues,
  latestPossible: string | undefined,
): Promise<string | undefined> {
  const greatest = await values.greatest();
  if (greatest === undefined) return undefined;
  refuseInfinite(values.at.column, greatest);
  const isFuture =
    latestPossible !== undefined && ordinalOf('moment', greatest) > ordinalOf('moment', latestPossible);
  return isFuture ? values.only('<=', latestPossible).greatest() : greatest;
}
