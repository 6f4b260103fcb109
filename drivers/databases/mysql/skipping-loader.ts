import type { Batch } from '../../../lib/core/batch.js';
import type {
  Loader,
  LoaderOptions,
  RefusedRow,
  PartialLoad,
  SkippingLoader,
} from '../../../lib/core/contracts/database.js';
import { failedAs, isTransient, ServerError } from '../../../lib/core/contracts/server-error.js';
import { quotedList, unusedPrefix } from '../../../lib/core/contracts/sql.js';
import type { Table, TableColumn } from '../../../lib/core/contracts/table.js';
import { dialect } from './dialect.js';
import { conditionError, isSkippedRow } from './errors.js';
import { loaderFor } from './loaders.js';
import { backQuoted } from './names.js';
import type { Session } from './session.js';
import { columnOf } from './types.js';

const INCOMING = 'windlass_incoming';

/** The number of the warning about text that is not quite a number. */
const MARK = 1292;

/** The server takes longer over each warning the more of them it keeps. */
const WANTED_WARNINGS = 4096;

/** With room for fewer warnings, the statements would be too short to gain anything. */
const FEWEST_WARNINGS = 64;

/**
 * Loads rows into a temporary table, and moves them by INSERT IGNORE, which skips a bad row with a warning. The warning
 * names no row, so the SELECT raises one of its own as it reads each. Rows are kept only if every warning is explained.
 */
export class MysqlSkippingLoader implements SkippingLoader {
  readonly batchesPerCall = 4;
  private readonly incoming: Table;
  private readonly number: string;
  private readonly loader: Loader;
  private isUsable = true;

  constructor(
    private readonly session: Session,
    private readonly table: Table,
    private readonly columns: readonly TableColumn[],
    options: LoaderOptions,
  ) {
    const number = columnOf(`${unusedPrefix(columns)}row`, 'bigint', session.server.isMariaDb);
    const all = [...columns.map((column) => ({ ...column, nullable: undefined })), number];
    this.incoming = { sql: INCOMING, name: INCOMING, columns: all, key: [number.name] };
    this.number = backQuoted(number.name);
    this.loader = loaderFor(session, this.incoming, all, options);
  }

  async load(batches: readonly Batch[]): Promise<PartialLoad | undefined> {
    if (!this.isUsable) return undefined;
    const { session } = this;
    await session.query('SAVEPOINT windlass_skip');
    const loaded = await this.insert(batches).catch((error: unknown) => {
      if (!(error instanceof ServerError) || isTransient(error)) throw error;
      // The ordinary loader meets the same error, if it is the load's own.
      this.isUsable = failedAs('data', error);
      return undefined;
    });
    if (!loaded) await session.query('ROLLBACK TO SAVEPOINT windlass_skip');
    await session.query('RELEASE SAVEPOINT windlass_skip');
    await session.tryQuery(`DROP TEMPORARY TABLE IF EXISTS ${INCOMING}`);
    return loaded;
  }

  private async insert(batches: readonly Batch[]): Promise<PartialLoad | undefined> {
    const { session } = this;
    await session.tryQuery(`SET max_error_count = ${WANTED_WARNINGS}`);
    const kept = Number((await session.rows<[unknown]>('SELECT @@max_error_count'))[0]![0]);
    if (kept < FEWEST_WARNINGS) return undefined;
    for (const { sql } of dialect.createStaging(this.incoming)) await session.query(sql);
    const total = await this.loader.load(numbered(batches));
    const refused: RefusedRow[] = [];
    // A row has its mark, and at most one more warning.
    const step = Math.floor(Math.min(kept, WANTED_WARNINGS) / 2);
    for (let from = 0; from < total; from += step) {
      const found = await this.move(from, Math.min(from + step, total));
      if (!found) return undefined;
      refused.push(...found);
    }
    return { stored: total - refused.length, refused };
  }

  /** Returns the rows that were skipped, or undefined if anything else happened. */
  private async move(from: number, to: number): Promise<RefusedRow[] | undefined> {
    const { session, table, columns, number } = this;
    const list = quotedList(columns, backQuoted);
    // This is always true, and raises the warning MARK with the row's number in its text.
    const raisesMark = `concat(${number}, '#') + 0 >= 0`;
    const { affectedRows, warningStatus } = await session.query(
      `INSERT IGNORE INTO ${table.sql} (${list}) SELECT ${list} FROM ${INCOMING} FORCE INDEX (PRIMARY)
      WHERE ${number} >= ${from} AND ${number} < ${to} AND ${raisesMark} ORDER BY ${number}`,
    );
    const warnings = await session.rows<[string, number, string]>('SHOW WARNINGS');
    const refused: RefusedRow[] = [];
    let row = from - 1;
    for (const [, errno, message] of warnings) {
      if (errno === MARK && message.endsWith(`'${row + 1}#'`)) row++;
      else if (!isSkippedRow(errno) || row < from || refused.at(-1)?.row === row) return undefined;
      else refused.push({ row, error: conditionError(session.label, errno, message) });
    }
    const isExplained =
      warnings.length === warningStatus && row === to - 1 && affectedRows + refused.length === to - from;
    return isExplained ? refused : undefined;
  }
}

function* numbered(batches: readonly Batch[]): Generator<Batch> {
  let count = 0;
  for (const batch of batches) {
    const { width, rows } = batch;
    const wide = batch.project([...Array(width).keys(), -1]);
    for (let row = 0; row < rows; row++) wide.rewrite(2 * (row * wide.width + width), String(count++));
    yield wide;
  }
}
