import type Sqlite from 'better-sqlite3';
import { selectOver } from './invalid-text.js';

// The library takes three times as long to return a row as to pass the same values to a function.

export type Stored = null | bigint | number | string | Buffer;

/** Takes a row, and returns a count that rises when the cursor is to pause. */
export type TakeRow = (...values: Stored[]) => number;

/** SQLite's limit on the arguments of a function. */
const MOST_ARGUMENTS = 1000;

/** Longer blobs are cheaper as buffers than as digits. */
const MOST_HEX_BYTES = 512;

/** Starts the text in a column that is read as digits. No digits start with it. */
export const TEXT_MARK = 't';

/** Stepping is synchronous, so one receiver serves every connection. */
let receiver: TakeRow | undefined;

export function addRowFunction(connection: Sqlite.Database): void {
  const options = { varargs: true, safeIntegers: true, directOnly: true };
  connection.function('windlass_row', options, (...values: Stored[]) => receiver!(...values));
}

/** Passes a query's rows to a function, in their order. */
export class RowCursor {
  /** The columns whose short blobs come as hexadecimal digits, and whose text comes after `TEXT_MARK`. */
  readonly isHex: readonly boolean[];
  private readonly calling: Sqlite.Statement<[], number> | undefined;
  private steps: Iterator<number | Stored[]> | undefined;

  constructor(
    private readonly statement: Sqlite.Statement<[], Stored[]>,
    isBinary: readonly boolean[],
  ) {
    this.calling = callingStatement(statement, isBinary);
    this.isHex = isBinary.map((each) => each && this.calling !== undefined);
  }

  /** Starts from the first row. The result must be ended before the connection closes. */
  start(): Iterator<unknown> {
    return (this.steps = (this.calling ?? this.statement).iterate());
  }

  /** Reads until `take` returns more than `count`, and returns whether rows may be left. */
  read(take: TakeRow, count: number): boolean {
    receiver = take;
    try {
      for (let next; !(next = this.steps!.next()).done;)
        if ((typeof next.value === 'number' ? next.value : take(...next.value)) > count) return true;
      return false;
    } finally {
      receiver = undefined;
    }
  }
}

/**
 * A statement that calls the function for each row, and gives a row of its own only when the count changes. There is
 * one only for a walk through one table: a sort would come after the calls, and a compound query may convert values.
 */
function callingStatement(
  { database, source }: Sqlite.Statement<[], Stored[]>,
  isBinary: readonly boolean[],
): Sqlite.Statement<[], number> | undefined {
  const planOf = (sql: string): string[] =>
    database
      .prepare<[], { detail: string }>(`EXPLAIN QUERY PLAN ${sql}`)
      .all()
      .map(({ detail }) => detail);
  if (isBinary.length > MOST_ARGUMENTS || !/^\s*select\b/i.test(source)) return undefined;
  const [walk = '', ...others] = planOf(source);
  if (others.length > 0 || !/^(?:SCAN|SEARCH) /.test(walk)) return undefined;
  const values = isBinary.map((each, at) => (each ? asHex(`c${at}`) : `c${at}`));
  const sql = selectOver(source, values.length, `DISTINCT windlass_row(${values.join(', ')})`);
  const isSameWalk = planOf(sql).join('\n') === `${walk}\nUSE TEMP B-TREE FOR DISTINCT`;
  return isSameWalk ? database.prepare<[], number>(sql).pluck() : undefined;
}

function asHex(value: string): string {
  return `CASE typeof(${value}) WHEN 'blob' THEN iif(length(${value}) <= ${MOST_HEX_BYTES}, hex(${value}), ${value}) WHEN 'text' THEN '${TEXT_MARK}' || ${value} ELSE ${value} END`;
}
