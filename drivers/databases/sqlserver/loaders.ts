import { randomBytes } from 'node:crypto';
import type { Loader, LoaderOptions } from '../../../lib/core/contracts/database.js';
import { ServerError } from '../../../lib/core/contracts/server-error.js';
import type { Table, TableColumn } from '../../../lib/core/contracts/table.js';
import type { Batch } from '../../../lib/core/batch.js';
import { type WireType, wireTypeOf, decoded, ROW_NUMBER, type WireValue, wouldChange } from './wire-types.js';
import { dialect } from './dialect.js';
import type { Parameter } from './raw-connection.js';
import type { Session } from './session.js';

/** Enough that the pause between two statements is a small part of the whole. */
const BATCHES_PER_LOAD = 8;

/** The server takes 2,100, among them the library's own. */
const MAX_PARAMETERS = 2098;

type Batches = AsyncIterable<Batch> | Iterable<Batch>;

/** The rows to insert: `c0` is their index, and `c1` onward are their values as sent. */
interface Sent {
  readonly from: string;
  readonly count: number;
  readonly parameters?: readonly Parameter[];
}

/** Either way an INSERT stores the rows, so constraints, triggers, NULLs and ids are treated alike. */
export function loaderFor(
  session: Session,
  table: Table,
  columns: readonly TableColumn[],
  { insertRows }: LoaderOptions,
): Loader {
  const wireTypes = columns.map(wireTypeOf);
  const values = columns.map((column, at) => decoded(column, `c${at + 1}`)).join(', ');
  const insertSql = (from: string): string =>
    `${dialect.insertInto(table, columns)} SELECT ${values} FROM ${from} ORDER BY c0`;

  async function insert({ from, count, parameters }: Sent, first = 0): Promise<number> {
    const sql = checkedInsert(insertSql(from), from, columns);
    const [stored, row, at] = await session.change<[string, number | null, number]>({ sql, parameters });
    if (row !== null) {
      const reason = "has a character that the column's code page lacks, or more bytes than the column holds";
      throw new ServerError('data', session.label, reason, {
        row: first + row,
        column: columns[at]!.name,
        badValue: true,
      });
    }
    // An index with IGNORE_DUP_KEY drops a duplicate without an error.
    if (Number(stored) < count) throw new ServerError('data', session.label, 'the server skipped the row');
    return count;
  }

  if (insertRows === undefined) {
    const buffer = `#windlass_${randomBytes(4).toString('hex')}`;
    return {
      statement: `INSERT BULK ${buffer}; ${insertSql(buffer)}`,
      batchesPerCall: BATCHES_PER_LOAD,
      load: async (batches) => insert(await sendInBulk(session, buffer, wireTypes, batches)),
    };
  }
  const groupRows = Math.min(insertRows, Math.floor(MAX_PARAMETERS / columns.length));
  return {
    statement: insertSql(asParameters([[]], wireTypes).from),
    batchesPerCall: 1,
    async load(batches) {
      let count = 0;
      let group: WireValue[][] = [];
      for await (const row of numberedRows(batches, wireTypes)) {
        if (group.push(row) < groupRows) continue;
        count += await insert(asParameters(group, wireTypes), count);
        group = [];
      }
      return group.length === 0 ? count : count + (await insert(asParameters(group, wireTypes), count));
    },
  };
}

/** Gives the count of inserted rows, or instead the row and column of the first text that would change. */
function checkedInsert(insert: string, from: string, columns: readonly TableColumn[]): string {
  const cases = columns.flatMap((column, at) => {
    const condition = wouldChange(column, `c${at + 1}`);
    return condition === undefined ? [] : [`WHEN ${condition} THEN ${at}`];
  });
  if (cases.length === 0) return `${insert}; SELECT ROWCOUNT_BIG(), NULL, NULL`;
  return `DECLARE @row int, @column int;
    SELECT TOP (1) @row = c0, @column = bad FROM (SELECT c0, CASE ${cases.join(' ')} END AS bad FROM ${from}) AS checked
    WHERE bad IS NOT NULL ORDER BY c0;
    IF @row IS NULL BEGIN ${insert}; SELECT ROWCOUNT_BIG(), NULL, NULL END ELSE SELECT 0, @row, @column`;
}

async function sendInBulk(
  session: Session,
  buffer: string,
  wireTypes: readonly WireType[],
  batches: Batches,
): Promise<Sent> {
  const all = [ROW_NUMBER, ...wireTypes];
  const columns = all.map(({ declaration }, at) => `c${at} ${declaration} NULL`).join(', ');
  // A rollback to a savepoint may have taken the table away.
  await session.run({
    sql: `IF OBJECT_ID('tempdb..${buffer}') IS NULL CREATE TABLE ${buffer} (${columns}, UNIQUE CLUSTERED (c0)) ELSE TRUNCATE TABLE ${buffer}`,
  });
  const sent = { from: buffer, count: 0 };
  await session.await(session.raw.bulkLoad(buffer, all, numberedRows(batches, wireTypes, sent)));
  return sent;
}

/** Every full group has the same SQL, so the server compiles it once. */
function asParameters(rows: readonly WireValue[][], wireTypes: readonly WireType[]): Sent {
  const tuples = rows.map(
    (_values, row) => `(${row}, ${wireTypes.map((_, at) => `@p${row * wireTypes.length + at}`).join(', ')})`,
  );
  return {
    from: `(VALUES ${tuples.join(', ')}) AS given (c0, ${wireTypes.map((_, at) => `c${at + 1}`).join(', ')})`,
    count: rows.length,
    parameters: rows.flatMap((row) => wireTypes.map((wireType, at): Parameter => [wireType, row[at + 1]!])),
  };
}

async function* numberedRows(
  batches: Batches,
  wireTypes: readonly WireType[],
  sent = { count: 0 },
): AsyncGenerator<WireValue[]> {
  for await (const batch of batches) {
    for (let row = 0; row < batch.rows; row++) {
      const values = wireTypes.map(({ encode }, column) => {
        const text = batch.text(2 * (row * batch.width + column));
        return text === null ? null : encode(text);
      });
      yield [sent.count++, ...values];
    }
  }
}
