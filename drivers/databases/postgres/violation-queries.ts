import type { Session } from './session.js';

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
    min(coalesce(pg_get_expr(indpred, indrelid), 'true')) AS predicate,
    bool_and(opcdefault AND indcollation[part] IN (0, coalesce(attcollation, 100)) AND NOT relhassubclass
      AND NOT row_security_active(indrelid)) AS "isSearchable"
  FROM pg_catalog.pg_index CROSS JOIN generate_series(0, indnkeyatts - 1) AS part
    JOIN (SELECT relhassubclass AND relkind = 'r' AS relhassubclass FROM pg_catalog.pg_class WHERE oid = $1) own ON true
    JOIN pg_catalog.pg_opclass class ON class.oid = indclass[part]
    LEFT JOIN pg_catalog.pg_attribute ON attrelid = indrelid AND attnum = indkey[part]
  WHERE indrelid = $1 AND indisunique AND indisvalid
    AND NOT EXISTS (SELECT FROM pg_catalog.pg_constraint WHERE conindid = indexrelid AND conrelid = $1 AND condeferred)
  GROUP BY indexrelid`;

interface UniqueIndex {
  readonly parts: string[];
  readonly predicate: string;
  readonly isSearchable: boolean;
}

/** A table of incoming rows, with the quoted name of the column that numbers them. */
export interface Incoming {
  readonly sql: string;
  readonly columns: readonly string[];
  readonly number: string;
}

/** Each query gives the numbers of incoming rows. It may fail, for lack of a right or of a column. */
export async function violationQueries(
  session: Session,
  table: { readonly oid: number; readonly sql: string },
  incoming: Incoming,
): Promise<string[]> {
  const conditions = async (sql: string, ...values: unknown[]): Promise<string[]> =>
    (await session.query<{ condition: string }>(sql, [table.oid, ...values])).rows.map(
      (row) => row.condition,
    );
  const checks = await conditions(CHECKS, incoming.columns);
  const foreignKeys = await conditions(FOREIGN_KEYS, incoming.sql);
  const { rows: indexes } = await session.query<UniqueIndex>(UNIQUE_INDEXES, [table.oid]);
  return [
    ...[...(checks.length > 0 ? [checks.join(' OR ')] : []), ...foreignKeys].map(
      (condition) => `SELECT ${incoming.number} FROM ${incoming.sql} given WHERE ${condition}`,
    ),
    ...indexes.flatMap((index) => duplicateQueries(table.sql, index, incoming)),
  ];
}

function duplicateQueries(
  table: string,
  { parts, predicate, isSearchable }: UniqueIndex,
  { sql, number }: Incoming,
): string[] {
  const names = parts.map((_, at) => `part${at}`).join(', ');
  const isIndexed = [predicate, ...parts.map((part) => `(${part}) IS NOT NULL`)].join(' AND ');
  const keys = `(SELECT ${number}, ${parts.join(', ')} FROM ${sql} WHERE ${isIndexed}) given (number, ${names})`;
  const ranks = `SELECT number, row_number() OVER (PARTITION BY ${names} ORDER BY number) AS rank FROM ${keys}`;
  const matches = [predicate, ...parts.map((part, at) => `(${part}) = given.part${at}`)].join(' AND ');
  return [
    `SELECT number FROM (${ranks}) ranked WHERE rank > 1`,
    // OFFSET keeps the planner from a join, which would read the whole table for each group of rows.
    ...(isSearchable
      ? [`SELECT number FROM ${keys} WHERE EXISTS (SELECT FROM ${table} stored WHERE ${matches} OFFSET 0)`]
      : []),
  ];
}
