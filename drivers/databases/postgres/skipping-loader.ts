import { DatabaseError, escapeLiteral } from 'pg';
import { type Batch, slicesOf } from '../../../lib/core/batch.js';
import type {
  Loader,
  LoaderOptions,
  PartialLoad,
  SkippingLoader,
} from '../../../lib/core/contracts/database.js';
import { failedAs, isTransient, ServerError } from '../../../lib/core/contracts/server-error.js';
import { doubleQuoted, unusedPrefix } from '../../../lib/core/contracts/sql.js';
import { lastResultRow } from './control-connection.js';
import { collated, dialect } from './dialect.js';
import { reportedError } from './errors.js';
import { loaderFor } from './loaders.js';
import { SentIds } from './sequences.js';
import type { Session } from './session.js';
import { type Incoming, violationQueries } from './violation-queries.js';
import type { PostgresColumn, PostgresTable } from './table.js';

/** Where the block leaves its result, as DO returns none. */
const RESULT = `'windlass.result'`;

/** Flagged rows that the table takes, beyond the number that it refuses, before the rest are no longer tried alone. */
const MOST_FALSE_ALARMS = 100;

type Refusal = [row: number, state: string, message: string, detail: string, column: string];

/** The loads of a shared transaction each need their own temporary table. */
let tableCount = 0;

/** Copies rows to a temporary table, from which a PL/pgSQL block inserts them with no round trip for a bad row. */
export class PostgresSkippingLoader implements SkippingLoader {
  private readonly incoming: Incoming;
  private readonly loader: Loader;
  /** Undefined until the first use, and null if the account or the server cannot do this. */
  private block: string | null | undefined;

  constructor(
    private readonly session: Session,
    private readonly table: PostgresTable,
    private readonly columns: readonly PostgresColumn[],
    options: LoaderOptions,
  ) {
    const sql = `pg_temp.windlass_incoming_${tableCount++}`;
    const number = doubleQuoted(`${unusedPrefix(columns)}row`);
    const plain = columns.map((column) => ({ ...column, sequence: undefined }));
    this.incoming = { sql, number, columns: columns.map(({ name }) => name) };
    this.loader = loaderFor(session, { sql, name: 'incoming', columns: plain, key: [] }, plain, options);
  }

  async load(batches: readonly Batch[]): Promise<PartialLoad | undefined> {
    const { session } = this;
    if (this.block === undefined) this.block = (await this.attempt(() => this.setUp())) ?? null;
    if (this.block === null) return undefined;
    // Outside a savepoint, TRUNCATE frees the room at once and not at the commit.
    await session.query(`TRUNCATE ${this.incoming.sql}`);
    const loaded = await this.attempt(() => this.insert(batches));
    if (loaded) await this.noteIds(batches, loaded);
    return loaded;
  }

  private async setUp(): Promise<string> {
    const { session, table, columns, incoming } = this;
    const parts = columns.map(
      (column) => `${doubleQuoted(column.name)} ${collated(column.declaration, column)}`,
    );
    parts.push(`${incoming.number} bigint GENERATED ALWAYS AS IDENTITY (CACHE 10000)`);
    await session.query(`CREATE TEMPORARY TABLE ${incoming.sql} (${parts.join(', ')}) ON COMMIT DROP`);
    const [{ oid }] = (await session.query<{ oid: number }>('SELECT $1::regclass::oid', [table.sql]))
      .rows as [{ oid: number }];
    const queries = await violationQueries(session, { oid, sql: table.sql }, incoming);
    return `DO ${escapeLiteral(blockFor(dialect.insertInto(table, columns), incoming, queries))}`;
  }

  private async insert(batches: readonly Batch[]): Promise<PartialLoad> {
    const { session } = this;
    await this.loader.load(batches);
    const answer = await session.query(`${this.block}; SELECT current_setting(${RESULT}) AS result`);
    const { result } = lastResultRow(answer) as { result: string };
    const [stored, refusals] = JSON.parse(result) as [number, Refusal[]];
    const refused = refusals.map(([row, code, message, detail, column]) => {
      const error = Object.assign(new DatabaseError(message, 0, 'error'), { code, detail });
      if (column !== '') error.column = column;
      return { row, error: reportedError(session.label, error) };
    });
    return { stored, refused };
  }

  /** Undoes work that the server refuses. The ordinary loader then meets the same error, if it is the load's own. */
  private async attempt<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    const { session } = this;
    await session.query('SAVEPOINT windlass_skip');
    try {
      const result = await work();
      await session.query('RELEASE SAVEPOINT windlass_skip');
      return result;
    } catch (error) {
      if (!(error instanceof ServerError) || isTransient(error)) throw error;
      if (!failedAs('data', error)) this.block = null;
      await session.query('ROLLBACK TO SAVEPOINT windlass_skip; RELEASE SAVEPOINT windlass_skip');
      return undefined;
    }
  }

  private async noteIds(batches: readonly Batch[], { refused }: PartialLoad): Promise<void> {
    const ids = new SentIds(this.columns);
    if (!ids.isNeeded) return;
    let from = 0;
    for (const to of [...refused.map(({ row }) => row), Infinity]) {
      for (const batch of slicesOf(batches, from, to)) ids.see(batch);
      from = to + 1;
    }
    await ids.note(this.session);
  }
}

/**
 * Inserts the rows in order: alone each that a query has flagged, and those in between by one statement. A range that
 * fails all the same is halved. Rows are counted from 1 here, and fetched by their place, which needs no index.
 */
function blockFor(into: string, { sql, columns, number }: Incoming, queries: readonly string[]): string {
  const list = columns.map((name) => `given.${doubleQuoted(name)}`).join(', ');
  return `#variable_conflict use_variable
  DECLARE
    places tid[]; total int; base bigint; query text; more bigint[]; numbers bigint[] := '{}'; flagged int;
    head int := 1; tail int; size int; failed_tail int := 0; last_refused int := 0; false_alarms int := 0;
    added bigint; stored bigint := 0; refused json[] := '{}'; refusals int := 0; detail text; name text;
  BEGIN
    SELECT array_agg(given.ctid ORDER BY given.${number}), count(*), min(given.${number}) - 1
      INTO places, total, base FROM ${sql} given;
    FOREACH query IN ARRAY ARRAY[${queries.map(escapeLiteral).join(', ')}]::text[] LOOP
      BEGIN
        EXECUTE 'SELECT ARRAY(' || query || ')' INTO more;
        numbers := numbers || more;
      EXCEPTION WHEN OTHERS THEN NULL;
      END;
    END LOOP;
    size := total;
    FOR flagged IN SELECT unnest(numbers) - base UNION SELECT total + 1 ORDER BY 1 LOOP
      CONTINUE WHEN flagged <= total AND false_alarms > refusals + ${MOST_FALSE_ALARMS};
      WHILE head <= least(flagged, total) LOOP
        tail := CASE WHEN head = flagged THEN head
          WHEN head <= failed_tail THEN (head + failed_tail - 1) / 2
          ELSE least(head + size, flagged) - 1 END;
        tail := greatest(tail, head);
        BEGIN
          ${into} SELECT ${list} FROM generate_series((SELECT head), (SELECT tail)) AS series (at),
            LATERAL (SELECT * FROM ${sql} kept WHERE kept.ctid = places[series.at] OFFSET 0) given;
          GET DIAGNOSTICS added = ROW_COUNT;
          stored := stored + added;
          IF head = flagged THEN false_alarms := false_alarms + 1; END IF;
          size := least(2 * size, total);
          head := tail + 1;
        EXCEPTION WHEN data_exception OR integrity_constraint_violation THEN
          IF head < tail THEN
            failed_tail := tail;
          ELSE
            GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, name = COLUMN_NAME;
            refusals := refusals + 1;
            refused[refusals] := json_build_array(head - 1, SQLSTATE, SQLERRM, left(detail, 400), name);
            IF head <> flagged THEN
              size := greatest((head - last_refused) / 2, 1);
              last_refused := head;
              failed_tail := 0;
            END IF;
            head := head + 1;
          END IF;
        END;
      END LOOP;
    END LOOP;
    PERFORM set_config(${RESULT}, json_build_array(stored, refused)::text, true);
  END`;
}
