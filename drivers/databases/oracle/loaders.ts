import type { Loader, LoaderOptions } from '../../../lib/core/contracts/database.js';
import type { Dialect } from '../../../lib/core/contracts/dialect.js';
import { failedAs, ServerError } from '../../../lib/core/contracts/server-error.js';
import { quotedList } from '../../../lib/core/contracts/sql.js';
import type { Table } from '../../../lib/core/contracts/table.js';
import { quoted } from '../../../lib/core/errors.js';
import { bindingOf, type Bound, isNational, sizeOf, valuesOf } from './bindings.js';
import { serverError } from './errors.js';
import { idsMayRepeat } from './identity.js';
import { quoteColumn } from './names.js';
import { isUnicode, CharsetChecker } from './charset.js';
import type { Session } from './session.js';
import type { OracleColumn } from './table.js';

/** Well below the 65,535 refused rows that one answer can name. */
const MOST_ROWS = 10_000;

const BATCHES_PER_CALL = 4;

/** Sends rows as arrays, each in one round trip. */
export function loaderFor(
  session: Session,
  dialect: Dialect,
  table: Table,
  columns: readonly OracleColumn[],
  { insertRows = MOST_ROWS, directPath = false }: LoaderOptions,
): Loader {
  const { label, context } = session;
  const bindings = columns.map((column, at) => bindingOf(session, column, at + 1));
  const insert = `INSERT${directPath ? ' /*+APPEND_VALUES*/' : ''} INTO ${table.sql} (${quotedList(columns, quoteColumn)})`;
  const statement = `${insert} VALUES (${bindings.map(({ placeholder }) => placeholder).join(', ')})`;
  const charsetChecker = new CharsetChecker(session);
  const converted = columns.flatMap((column, at) =>
    !isUnicode(session) && !isNational(column) && ['TEXT', 'JSON'].includes(column.type) ? [at] : [],
  );
  const hasLob = (row: Bound[]): boolean => bindings.some(({ mostBytes }, at) => sizeOf(row[at]) > mostBytes);

  async function refuseReplacement(rows: readonly Bound[][]): Promise<void> {
    for (const at of converted) {
      const loss = await charsetChecker.firstLoss(rows.map((row) => (row[at] as string | null) ?? ''));
      if (!loss) continue;
      throw new ServerError('data', label, `the value ${loss.reason}`, {
        row: loss.index,
        column: columns[at]!.name,
        badValue: true,
      });
    }
  }

  /** `first` is the index of the first row among those of the call. */
  async function send(rows: Bound[][], first: number): Promise<number> {
    const bindDefs = bindings.map(({ definition }, at) =>
      definition(rows.reduce((most, row) => Math.max(most, sizeOf(row[at])), 0)),
    );
    // A direct-path insert cannot report its bad rows, and must be committed before the table is used again.
    const options = { bindDefs, batchErrors: !directPath, autoCommit: directPath };
    const { rowsAffected, batchErrors: [refusal] = [] } = await session.call((connection) =>
      connection.executeMany(statement, rows, options),
    );
    if (refusal) throw serverError(label, refusal, first + refusal.offset!);
    return rowsAffected!;
  }

  /** Rows with LOBs go apart from the others, as each of their values costs round trips. */
  async function sendInRuns(rows: Bound[][]): Promise<number> {
    let count = 0;
    for (let first = 0, end; first < rows.length; first = end) {
      const limit = Math.min(first + Math.min(insertRows, MOST_ROWS), rows.length);
      const isLarge = hasLob(rows[first]!);
      for (end = first + 1; end < limit && hasLob(rows[end]!) === isLarge;) end++;
      count += await send(rows.slice(first, end), first);
    }
    return count;
  }

  /** In one statement, since the caller would repeat rows that an earlier one had committed. */
  async function sendDirectly(rows: Bound[][]): Promise<number> {
    try {
      return await send(rows, 0);
    } catch (error) {
      const { rollback, savepoint } = dialect.transaction;
      // Only the end of the transaction frees the table. The caller still needs its savepoint.
      if (failedAs('data', error)) for (const { sql } of [...rollback, ...savepoint]) await session.run(sql);
      throw error;
    }
  }

  function report(rows: readonly Bound[][]): void {
    columns.forEach(({ name, isIdentity, identitySequence }, at) => {
      const column = `column ${quoted(name)}`;
      if (isIdentity && identitySequence === undefined) context.warn(idsMayRepeat(name));
      for (const { [at]: value } of rows) {
        if (value === '' || (value instanceof Buffer && value.length === 0))
          context.count(`${column}: an empty value became NULL, as Oracle has none`);
      }
    });
  }

  return {
    statement,
    batchesPerCall: BATCHES_PER_CALL,
    async load(batches) {
      const rows: Bound[][] = [];
      for await (const batch of batches)
        for (let row = 0; row < batch.rows; row++) rows.push(valuesOf(batch, row, bindings));
      await refuseReplacement(rows);
      const count = await (directPath ? sendDirectly(rows) : sendInRuns(rows));
      // Count only after success, since the rows of a failed call are sent again.
      report(rows);
      return count;
    },
  };
}
