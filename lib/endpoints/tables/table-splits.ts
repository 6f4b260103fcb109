import type { Context } from '../../core/contracts/context.js';
import type { Database } from '../../core/contracts/database.js';
import type { Dialect } from '../../core/contracts/dialect.js';
import { portableColumns } from '../../core/contracts/source.js';
import type { Assignment, Division, SplitSize } from '../../core/contracts/split.js';
import { rowsOf } from '../../core/contracts/sql.js';
import type { DivisionRequest, KeyRangeOptions, TableSplit } from '../../core/contracts/table-division.js';
import type { Table, TableColumn } from '../../core/contracts/table.js';
import { quoted } from '../../core/errors.js';
import { advice } from '../../core/options/advice.js';
import { type KeyPart, keyPartOf, keyRanges, whereAll } from './key-ranges.js';

const BRACKETS = /\([^()]*\)/;
const CLAUSE =
  /\b(?:(?:order|group)\s+by|(?:limit|offset)\s+[\d?:]|fetch\s+(?:first|next)|(?:union|except|intersect)\b)/i;

/** What is read of a table. Its SQL is ready to run. */
export interface TableRead {
  readonly table: Table;
  readonly columns: readonly TableColumn[];
  readonly list: string;
  readonly where: string | undefined;
  readonly splitColumn: TableColumn | undefined;
}

/** What every task is told, so that none need look the table up. `table` is absent for a query. */
interface Common {
  readonly snapshot: string | undefined;
  readonly table?: Pick<TableRead, 'columns' | 'list' | 'where'> & { readonly sql: string };
}

type NumberedSplit = TableSplit & { readonly number: number };

const WHOLE: NumberedSplit = { number: 1 };

export interface SplitQuery {
  readonly number: number;
  readonly snapshot: string | undefined;
  /** Absent for a query, which is read whole. */
  readonly query?: { readonly sql: string; readonly columns: readonly TableColumn[] };
}

/** Divides a table, or gives a query its one split. The splits can be read while the connection stays open. */
export async function divideTable(
  database: Database,
  read: TableRead | undefined,
  sizeOf: SplitSize,
  { label, context }: { label: string; context: Context },
): Promise<Division> {
  // It comes first, so that whatever is measured afterwards holds all of its rows.
  const snapshot = await database.exportSnapshot?.();
  const found = read ? await splitsOf(database, read, sizeOf) : 'a query cannot be divided';
  if (typeof found === 'string') context.warn(`${label} was read as one split, as ${found}`);
  const common: Common = {
    snapshot,
    table: read && {
      sql: rowsOf(read.table),
      columns: portableColumns(read.columns),
      list: read.list,
      where: read.where,
    },
  };
  if (typeof found === 'string') return { common, splits: [WHOLE] };
  const isOneMoment = snapshot !== undefined || (await database.blocksWriters?.());
  return { common, splits: numbered(found), whole: isOneMoment ? undefined : WHOLE };
}

export function splitQueryOf(assignment: Assignment): SplitQuery {
  const { snapshot, table } = assignment.common as Common;
  const { number, from, condition } = assignment.split as NumberedSplit;
  if (!table) return { number, snapshot };
  const sql = `SELECT ${table.list} FROM ${from ?? table.sql}${whereAll(table.where, condition)}`;
  return { number, snapshot, query: { sql, columns: table.columns } };
}

/** The splits, or why there are none. */
async function splitsOf(
  database: Database,
  read: TableRead,
  sizeOf: SplitSize,
): Promise<Iterable<TableSplit> | AsyncIterable<TableSplit> | string> {
  const { table, where, splitColumn } = read;
  if (where !== undefined && hasFurtherClause(where, database.dialect))
    return 'its where holds more than a condition';
  const request: DivisionRequest = { table, where, byColumn: splitColumn !== undefined, sizeOf };
  const division = (await database.divide?.(request)) ?? {};
  if ('splits' in division) return division.splits;
  const key = keyOf(database, read, division);
  return typeof key === 'string' ? key : keyRanges(database, request, division, key, read.list);
}

/** Such as ORDER BY or LIMIT, after which no condition can be added. */
export function hasFurtherClause(where: string, { quotedOrComment }: Dialect): boolean {
  let outline = where.replace(new RegExp(quotedOrComment, 'gs'), ' ? ');
  while (BRACKETS.test(outline)) outline = outline.replace(BRACKETS, ' ? ');
  return CLAUSE.test(outline);
}

/** As much of the key's start as can bound a range, or why none of it can. */
function keyOf(
  database: Database,
  { table, splitColumn }: TableRead,
  rules: KeyRangeOptions,
): KeyPart[] | string {
  const { rowId } = rules;
  if (!splitColumn && rowId !== undefined) {
    const column = { ...database.plainColumn(rowId, 'LONG'), nullable: false };
    return [keyPartOf(column, rowId, rules, database)!];
  }
  const columns = splitColumn
    ? [splitColumn]
    : table.key.map((part) => table.columns.find(({ name }) => name === part)!);
  const key: KeyPart[] = [];
  for (const column of columns) {
    const part = keyPartOf(column, database.dialect.quote(column.name), rules, database);
    if (!part) break;
    key.push(part);
  }
  if (key.length > 0) return key;
  const reason = columns[0]
    ? `its column ${quoted(columns[0].name)} is of a type that cannot be divided into ranges`
    : `it ${table.isView ? 'is a view' : 'has no primary key'}`;
  return `${reason}; to divide it by a column, ${advice('in', 'splitColumn', 'NAME')}`;
}

async function* numbered(
  splits: Iterable<TableSplit> | AsyncIterable<TableSplit>,
): AsyncGenerator<NumberedSplit> {
  let number = 0;
  for await (const split of splits) yield { number: ++number, ...split };
}
