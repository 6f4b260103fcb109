import type { Step } from '../../../lib/core/contracts/dialect.js';
import { doubleQuoted } from '../../../lib/core/contracts/sql.js';
import type { Table, TableColumn } from '../../../lib/core/contracts/table.js';
import type { TypeName } from '../../../lib/core/types.js';
import { ordinalSql } from './ordering.js';

/** Text of these shapes is canonical, and so is found by `=` itself. */
const CANONICAL_SHAPES: Partial<Record<TypeName, string>> = {
  DATE: '????-??-??',
  DATETIME: '????-??-?? ??:??:??',
  TIMESTAMPTZ: '????-??-??T??:??:??Z',
};

/** For a column whose text can write one value in several ways: SQL that is equal for all of them. */
function valueSql({ type, storage }: TableColumn, sql: string): string | undefined {
  if (type === 'UUID') return `lower(replace(${sql}, '-', ''))`;
  const isDecimalText = type === 'DECIMAL' && storage === 'text';
  if (!isDecimalText && !(type in CANONICAL_SHAPES)) return undefined;
  // Every unparsable value has the ordinal '~', so those are compared as they are.
  return `coalesce(nullif(${ordinalSql(isDecimalText ? 'number' : 'moment', sql)}, '~'), ${sql})`;
}

function valueOf(column: TableColumn, qualifier = ''): string {
  const sql = qualifier + doubleQuoted(column.name);
  return valueSql(column, sql) ?? sql;
}

/** Finds the stored values that staged ones may not equal as text. */
function nonCanonicalSql({ name, type }: TableColumn): string {
  const sql = doubleQuoted(name);
  if (type === 'UUID') return `${sql} <> lower(${sql}) OR length(${sql}) <> 36`;
  return type in CANONICAL_SHAPES ? `${sql} NOT GLOB '${CANONICAL_SHAPES[type]}'` : 'true';
}

/**
 * Rewrites staged keys to the text of an equal key, so that `1.50` matches `1.5`, and a timestamp matches one with a
 * `T`.
 */
export function alignKeys(table: Table, staging: string, key: readonly TableColumn[]): Step[] {
  const varying = key.filter((column) => valueSql(column, '') !== undefined);
  if (varying.length === 0) return [];
  const values = key.map((column, at) => `${valueOf(column)} AS value${at}`);
  const variants = varying.map(({ name }, at) => `${doubleQuoted(name)} AS spelling${at}`);
  const changes = varying.map(({ name }, at) => `${doubleQuoted(name)} = known.spelling${at}`);
  const matches = key.map((column, at) => `known.value${at} = ${valueOf(column, 'given.')}`);

  const alignWith = (rows: string): Step => ({
    sql: `WITH known AS MATERIALIZED (SELECT ${[...values, ...variants].join(', ')} FROM ${rows} GROUP BY ${key.map((_, at) => at + 1).join(', ')})
      UPDATE ${staging} AS given SET ${changes.join(', ')} FROM known WHERE ${matches.join(' AND ')}`,
  });
  // Of canonical texts, only decimals without a scale have several for a value.
  const variesInStaging = varying.some(({ type, scale }) => type === 'DECIMAL' && scale === undefined);
  return [
    ...(variesInStaging ? [alignWith(staging)] : []),
    alignWith(`${table.sql} WHERE ${varying.map(nonCanonicalSql).join(' OR ')}`),
  ];
}
