import type { Session } from './session.js';
import type { PostgresTable } from './table.js';

// Queries that predict which rows a table will refuse. They only save time: the server still judges every row.

const CHECKS = `
  SELECT format('(%s) IS FALSE', pg_get_expr(conbin, conrelid)) AS condition
  FROM pg_catalog.pg_constraint WHERE conrelid = $1 AND contype = 'c'
    AND NOT EXISTS (SELECT FROM pg_catalog.pg_attribute
      WHERE attrelid = $1 AND attnum = ANY (conkey) AND attname <> ALL ($2))
  UNION ALL
  SELECT format('%I IS NULL', attname)
  FROM pg_catalog.pg_attribute WHERE attrelid = $1 AND attnotnull AND attname = ANY ($2)`;

/** A row of a table that refers to itself may have its parent among the incoming rows. */
const FOREIGN_KEYS = `
  SELECT format('%s AND NOT EXISTS (SELECT FROM %s parent WHERE %s)'
      || CASE WHEN confrelid = $1 THEN ' AND NOT EXISTS (SELECT FROM %4$s parent WHERE %3$s)' ELSE '' END,
    string_agg(format('given.%I IS NOT NULL', own.attname), ' AND '), confrelid::regclass,
    string_agg(format('parent.%I = given.%I', other.attname, own.attname), ' AND '), $2::text) AS condition
  FROM pg_catalog.pg_constraint c CROSS JOIN unnest(conkey, confkey) AS pair (own, other)
    JOIN pg_catalog.pg_attribute own ON own.attrelid = conrelid AND own.attnum = pair.own
    JOIN pg_catalog.pg_attribute other ON other.attrelid = confrelid AND other.attnum = pair.other
  WHERE conrelid = $1 AND contype = 'f' AND NOT condeferred AND conparentid = 0
  GROUP BY c.oid, confrelid`;

/** An index is searchable if a plain = on its parts can use it. Otherwise each search would scan the table. */
const UNIQUE_INDEXES = `
  SELECT array_agg(pg_get_indexdef(indexrelid, part + 1, false) ORDER BY part) AS parts,
    min(coalesce(pg_get_expr(indpred, indrelid), 'true')) AS predicate, bool_and(indoption[0] = 0) AS "isAscending",
    bool_and(opcdefault AND indcollation[part] IN (0, coalesce(attcollation, 100)) AND NOT relhassubclass
      AND NOT row_security_active(indrelid)) AS "isSearchable"
  FROM pg_catalog.pg_index CROSS JOIN generate_series(0, indnkeyatts - 1) AS part
    JOIN (SELECT relhassubclass AND relkind = 'r' AS relhassubclass FROM pg_catalog.pg_class WHERE oid = $1) own ON true
    JOIN pg_catalog.pg_opclass class ON class.oid = indclass[part]
    LEFT JOIN pg_catalog.pg_attribute ON attrelid = indrelid AND attnum = indkey[part]
  WHERE indrelid = $1 AND indisunique AND indisvalid
    AND NOT EXISTS (SELECT FROM pg_catalog.pg_constraint WHERE conindid = indexrelid AND conrelid = $1 AND condeferred)
  GROUP BY indexrelid`;

/** Whether UNIQUE_INDEXES has every index that can refuse a row, and in none of them NULLs collide. */
const HAS_PLAIN_INDEXES = `
  SELECT relkind = 'r' AND $2 = (SELECT count(*) FROM pg_catalog.pg_index WHERE indrelid = $1 AND (indisunique OR indisexclusion))
    AND NOT EXISTS (SELECT FROM pg_catalog.pg_index i WHERE indrelid = $1 AND to_jsonb(i) @> '{"indnullsnotdistinct": true}')
    AS "isPlain"
  FROM pg_catalog.pg_class WHERE oid = $1`;

interface UniqueIndex {
  readonly parts: string[];
  readonly predicate: string;
  readonly isSearchable: boolean;
  /** Its first part is in the default order. */
  readonly isAscending: boolean;
}

/** A table of incoming rows, with the quoted name of the column that numbers them. */
export interface Incoming {
  readonly sql: string;
  readonly columns: readonly string[];
  readonly number: string;
}

export interface Prediction {
  /** Each gives the numbers of the incoming rows that it flags. It may fail, for lack of a right or of a column. */
  readonly queries: readonly string[];
  /**
   * If no query fails, a flagged row meets the same error after all the unflagged ones as in its own turn. That holds
   * where rows affect each other only through unique keys, and every row that repeats an earlier key is flagged.
   */
  readonly isOrderFree: boolean;
}

export async function predictViolations(
  session: Session,
  table: PostgresTable & { readonly oid: number },
  incoming: Incoming,
): Promise<Prediction> {
  const conditions = async (sql: string, ...values: unknown[]): Promise<string[]> =>
    (await session.query<{ condition: string }>(sql, [table.oid, ...values])).rows.map(
      (row) => row.condition,
    );
  const checks = await conditions(CHECKS, incoming.columns);
  const foreignKeys = await conditions(FOREIGN_KEYS, incoming.sql);
  const { rows: indexes } = await session.query<UniqueIndex>(UNIQUE_INDEXES, [table.oid]);
  const exact = indexes.filter(({ isSearchable }) => isSearchable);
  const { rows } = await session.query<{ isPlain: boolean }>(HAS_PLAIN_INDEXES, [table.oid, exact.length]);
  const queries = [
    ...[...(checks.length > 0 ? [checks.join(' OR ')] : []), ...foreignKeys].map(
      (condition) => `SELECT ${incoming.number} FROM ${incoming.sql} given WHERE ${condition}`,
    ),
    ...indexes.flatMap((index) => duplicateQueries(table.sql, index, incoming)),
  ];
  const isOrderFree = rows[0]!.isPlain && !table.hasTriggers && !table.needsInserts && !table.refersToItself;
  return { queries, isOrderFree };
}

function duplicateQueries(
  table: string,
  { parts, predicate, isSearchable, isAscending }: UniqueIndex,
  { sql, number }: Incoming,
): string[] {
  const names = parts.map((_, at) => `part${at}`).join(', ');
  const isIndexed = [predicate, ...parts.map((part) => `(${part}) IS NOT NULL`)].join(' AND ');
  const keys = `(SELECT ${number}, ${parts.join(', ')} FROM ${sql} WHERE ${isIndexed}) given (number, ${names})`;
  const ranks = `SELECT number, row_number() OVER (PARTITION BY ${names} ORDER BY number) AS rank FROM ${keys}`;
  const matches = [predicate, ...parts.map((part, at) => `(${part}) = given.part${at}`)].join(' AND ');
  const repeated = `SELECT number FROM (${ranks}) ranked WHERE rank > 1`;
  if (!isSearchable) return [repeated];
  // New keys are often greater than all stored ones, and then need no search.
  const greatest = `SELECT ${parts[0]} FROM ${table} stored WHERE ${predicate} AND (${parts[0]}) IS NOT NULL ORDER BY 1 DESC LIMIT 1`;
  const inRange = isAscending ? `given.part0 <= (${greatest})` : 'true';
  // OFFSET keeps the planner from a join, which would read the whole table for each group of rows.
  const isStored = `EXISTS (SELECT FROM ${table} stored WHERE ${matches} OFFSET 0)`;
  return [repeated, `SELECT number FROM ${keys} WHERE ${inRange} AND ${isStored}`];
}
