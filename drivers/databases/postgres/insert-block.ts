import { escapeLiteral } from 'pg';
import { doubleQuoted } from '../../../lib/core/contracts/sql.js';
import type { Incoming, Prediction } from './violation-queries.js';

type Refusal = [row: number, state: string, message: string, detail: string, column: string];

export type BlockResult = [stored: number, refused: Refusal[]];

/** Where the block leaves its result, as DO returns none. */
const RESULT = `'windlass.result'`;

/** Flagged rows that the table takes, beyond the number that it refuses, before the rest are no longer tried alone. */
const MOST_FALSE_ALARMS = 100;

const BAD_ROW = 'data_exception OR integrity_constraint_violation';

/**
 * PL/pgSQL that moves the incoming rows to the table and skips the bad ones, after the prediction's queries have
 * flagged some. The last statement gives a `BlockResult` as JSON, in the column `result`.
 */
export function insertBlock(into: string, incoming: Incoming, prediction: Prediction): string {
  const block = `#variable_conflict use_variable
  DECLARE
    total int; base bigint; query text; more bigint[]; numbers bigint[] := '{}';
    at_once boolean := ${prediction.isOrderFree}; candidate record;
    places tid[]; flagged int; head int := 1; tail int; size int;
    failed_tail int := 0; last_refused int := 0; false_alarms int := 0;
    added bigint; stored bigint := 0; refused json[] := '{}'; refusals int := 0; detail text; name text;
  BEGIN
    SELECT count(*), min(given.${incoming.number}) - 1 INTO total, base FROM ${incoming.sql} given;
    FOREACH query IN ARRAY ARRAY[${prediction.queries.map(escapeLiteral).join(', ')}]::text[] LOOP
      BEGIN
        EXECUTE 'SELECT ARRAY(' || query || ')' INTO more;
        numbers := numbers || more;
      EXCEPTION WHEN OTHERS THEN at_once := false;
      END;
    END LOOP;
    IF at_once THEN ${insertAtOnce(into, incoming)} END IF;
    IF NOT at_once THEN ${insertInOrder(into, incoming)} END IF;
    PERFORM set_config(${RESULT}, json_build_array(stored, refused)::text, true);
  END`;
  return `DO ${escapeLiteral(block)}; SELECT current_setting(${RESULT}) AS result`;
}

/**
 * Inserts all unflagged rows by one statement, and then tries each flagged one to learn the server's reason. If the
 * prediction was wrong about any row, it undoes all of that and clears `at_once`.
 */
function insertAtOnce(into: string, { sql, columns, number }: Incoming): string {
  const rows = (test: string): string =>
    `FROM ${sql} given WHERE given.${number} ${test} (SELECT unnest(numbers)) ORDER BY given.${number}`;
  return `
    BEGIN
      ${into} SELECT ${listOf('given', columns)} ${rows('NOT IN')};
      GET DIAGNOSTICS stored = ROW_COUNT;
      FOR candidate IN SELECT * ${rows('IN')} LOOP
        BEGIN
          ${into} VALUES (${listOf('candidate', columns)});
          at_once := false;
        EXCEPTION WHEN ${BAD_ROW} THEN ${noteRefusal(`candidate.${number} - base`)}
        END;
        IF NOT at_once THEN RAISE data_exception; END IF;
      END LOOP;
    EXCEPTION WHEN ${BAD_ROW} THEN
      at_once := false; stored := 0; refused := '{}'; refusals := 0;
    END;`;
}

/**
 * Inserts each flagged row alone, and the rows in between by one statement. A range that fails all the same is halved.
 * Rows are fetched by their place, which needs no index.
 */
function insertInOrder(into: string, { sql, columns, number }: Incoming): string {
  return `
    SELECT array_agg(given.ctid ORDER BY given.${number}) INTO places FROM ${sql} given;
    size := total;
    FOR flagged IN SELECT unnest(numbers) - base UNION SELECT total + 1 ORDER BY 1 LOOP
      CONTINUE WHEN flagged <= total AND false_alarms > refusals + ${MOST_FALSE_ALARMS};
      WHILE head <= least(flagged, total) LOOP
        tail := CASE WHEN head = flagged THEN head
          WHEN head <= failed_tail THEN (head + failed_tail - 1) / 2
          ELSE least(head + size, flagged) - 1 END;
        tail := greatest(tail, head);
        BEGIN
          ${into} SELECT ${listOf('given', columns)} FROM generate_series((SELECT head), (SELECT tail)) AS series (at),
            LATERAL (SELECT * FROM ${sql} kept WHERE kept.ctid = places[series.at] OFFSET 0) given;
          GET DIAGNOSTICS added = ROW_COUNT;
          stored := stored + added;
          IF head = flagged THEN false_alarms := false_alarms + 1; END IF;
          size := least(2 * size, total);
          head := tail + 1;
        EXCEPTION WHEN ${BAD_ROW} THEN
          IF head < tail THEN
            failed_tail := tail;
          ELSE ${noteRefusal('head')}
            IF head <> flagged THEN
              size := greatest((head - last_refused) / 2, 1);
              last_refused := head;
              failed_tail := 0;
            END IF;
            head := head + 1;
          END IF;
        END;
      END LOOP;
    END LOOP;`;
}

/** For an exception handler. `row` counts from 1. */
function noteRefusal(row: string): string {
  return `
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, name = COLUMN_NAME;
    refusals := refusals + 1;
    refused[refusals] := json_build_array(${row} - 1, SQLSTATE, SQLERRM, left(detail, 400), name);`;
}

function listOf(row: string, columns: readonly string[]): string {
  return columns.map((name) => `${row}.${doubleQuoted(name)}`).join(', ');
}
