import type { Command } from '../../scripts/servers/sandbox.js';
import { duckdb, duckdbOn, fingerprintSql, textsOf, valueOf } from '../duckdb.js';
import { csvFile, type Table } from '../table.js';

const DOUBLE_DIGITS = 15;

/** DuckDB guesses the types, as Windlass does. It is told how dates are spelled, and which decimals a double would round. */
export function duckdbToParquet(table: Table, output: string): Command {
  const { dates, columns } = table;
  const decimals = columns
    .filter(({ postgres }) => Number(/^numeric\((\d+)/.exec(postgres)?.[1]) > DOUBLE_DIGITS)
    .map(({ name, postgres }) => `${name}: '${postgres}'`);
  const options = [
    ...(dates ? [`dateformat = '${dates.date}'`, `timestampformat = '${dates.date} ${dates.time}'`] : []),
    ...(decimals.length > 0 ? [`types = {${decimals.join(', ')}}`] : []),
  ];
  return toParquet(table, output, (path) => `FROM read_csv(${[path, ...options].join(', ')})`);
}

export function declaredParquet(table: Table, output: string): Command {
  const values = table.columns.map((column) => `${valueOf(column)} AS ${column.name}`);
  return toParquet(table, output, (path) => `SELECT ${values.join(', ')} FROM ${textsOf(table, path)}`);
}

function toParquet(table: Table, output: string, query: (path: string) => string): Command {
  return duckdbOn(
    csvFile(table),
    table,
    (path) => `COPY (${query(path)}) TO '${output}' (COMPRESSION snappy)`,
  );
}

/** The sides guess different types, and only a cast from text gives the nearest float of a decimal. */
export function fingerprintCommand(table: Table, relation: string): Command {
  return duckdb(
    fingerprintSql(table, relation, (column) =>
      valueOf(
        column,
        column.pattern || /real|double/.test(column.postgres) ? `${column.name}::varchar` : column.name,
      ),
    ),
  );
}
